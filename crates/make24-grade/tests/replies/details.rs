//! The sentence that explains a verdict.

use make24_grade::Reply;

use crate::{CARDS, marked};

#[test]
fn a_detail_says_what_is_wrong() {
    let details = [
        ("4*4+3+5", "4 is used twice; 2 is not used"),
        ("2*12", "12 is not a card; 3 is not used; 4 is not used; 5 is not used"),
        ("2+3+4+5", "it makes 14, not 24"),
        ("3+4=8, 5+8=12, 2*12=24", "3+4 is 7, not 8"),
        (
            "3+4=7+5=12*2=24",
            "it is a running chain: 3+4 does not equal 7+5; write each step apart, or one formula",
        ),
        ("2^3+4+5", "the game does not allow ^"),
        ("Answer: 2*(3+4+5) or 2+3+4+5", "it gives more than one answer"),
    ];
    for (text, detail) in details {
        let Reply::Answer(grade) = marked().read(text, &CARDS, 24) else { panic!("{text}") };
        assert_eq!(marked().detail(&grade, &CARDS, 24).as_deref(), Some(detail));
    }
}
