"""Samples a data set, and trains a small model on it for two steps with TRL, on the CPU.

It shows how the parts fit, and teaches the model nothing. It needs `pip install trl`.

    python examples/train_grpo.py [MODEL]
"""

import sys
import tempfile

import datasets
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

import make24
from make24.rewards import Reward

# For a model that was not trained on chats.
PLAIN_CHAT = "{% for message in messages %}{{ message['content'] }}\n{% endfor %}"


def train(model: str, folder: str) -> None:
    split = {"train": 90, "test": 10}
    make24.sample(200, target="1..99", layout="trl", split=split, seed=7, out=f"{folder}/data/")
    data = datasets.load_dataset(f"{folder}/data")

    tokenizer = AutoTokenizer.from_pretrained(model, padding_side="left")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    tokenizer.chat_template = tokenizer.chat_template or PLAIN_CHAT

    # The rows carry their game, so the reward needs no rules of its own.
    reward = Reward(extract="last", partial={"wrong_value": 0.1, "wrong_cards": 0.05})
    config = GRPOConfig(
        output_dir=f"{folder}/model",
        max_steps=2,
        per_device_train_batch_size=4,
        num_generations=4,
        max_completion_length=32,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        bf16=False,
    )
    GRPOTrainer(
        model=model,
        args=config,
        reward_funcs=reward,
        train_dataset=data["train"],
        processing_class=tokenizer,
    ).train()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        train(sys.argv[1] if len(sys.argv) > 1 else "distilbert/distilgpt2", scratch)
