"""Times our training steps and PyTorch's in alternating rounds, on the same batches.

usage: side_by_side.py TRAINING_SPEED_BINARY [THREADS]...
"""

import ctypes
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor
from twins import Twin

ROUNDS = 7
# The twin has AdamW alone, and the networks are timed with the authors' batch and dropout.
ADAMW = ["muon=false", "batch=32", "learning_rate=0.002", "dense_rate=0.25"]
TWO, FOUR = "dropout=0.2,0.3,0.4", "dropout=0.2,0.3,0.4,0.6,0.4"
# A row's name, its method, the batches in a round, and its changes to the settings.
CASES = [
    ("`orion`, revised", "orion", 8, [*ADAMW, TWO]),
    ("`orion-deep`, revised", "orion-deep", 1, [*ADAMW, FOUR]),
    ("`orion`, in the authors' order", "orion", 8, [*ADAMW, TWO, "pool_first=false"]),
    ("`learned`", "learned", 8, []),
]
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def read(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    with safe_open(path, "pt") as file:
        header = json.loads(file.metadata()["gestalt3d"])["header"]
        return header, {name: file.get_tensor(name).float() for name in file.keys()}


class Peer:
    """PyTorch's side: fused AdamW around a twin of our network."""

    def __init__(self, folder: Path) -> None:
        settings, columns = read(folder / "batches.safetensors")
        self.training = settings["training"]
        self.twin = Twin(settings["design"], read(folder / "model.safetensors")[1])
        self.our_answers = columns.pop("answers")
        self.samples = len(columns["classes"])
        columns["cells"] = columns["cells"].byte()
        rows = {k: v.view(self.samples, -1) for k, v in columns.items() if len(v)}
        size = self.training["batch"]
        self.batches = [
            {name: values[start : start + size] for name, values in rows.items()}
            for start in range(0, self.samples, size)
        ]
        trained = [w for w in self.twin.weights.values() if w.requires_grad]
        # Ours is in its warm-up too, so both see weights with as many winners.
        self.optimiser = torch.optim.AdamW(trained, 1e-4, fused=True)

    def disagreement(self) -> float:
        with torch.no_grad():
            answers = self.twin(self.batches[0])[0].softmax(1).flatten()
        return float((answers - self.our_answers).abs().max())

    def cross_entropy(self, logits: Tensor, targets: Tensor) -> Tensor:
        smoothing = self.training["label_smoothing"]
        targets = targets.flatten().long()
        return F.cross_entropy(logits.float(), targets, label_smoothing=smoothing)

    def round(self) -> float:
        self.twin.training = True
        if self.training["precision"] == "bf16":
            self.twin.kind = torch.bfloat16
        clock = time.process_time if torch.get_num_threads() == 1 else time.perf_counter
        start = clock()
        for batch in self.batches:
            classes, orientations = self.twin(batch)
            loss = self.cross_entropy(classes, batch["classes"])
            if orientations is not None:
                heading = self.cross_entropy(orientations, batch["orientations"])
                loss = torch.lerp(loss, heading, self.training["gamma"])
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            loss.item()
        return clock() - start


def compare(command: list[str], folder: str) -> str:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as ours:
        assert ours.stdin and ours.stdout
        if ours.stdout.readline() != "ready\n":
            sys.exit(f"{command[0]} failed")
        peer = Peer(Path(folder))
        disagreement = peer.disagreement()
        peer.round()
        rounds = []
        for _ in range(ROUNDS):
            print(file=ours.stdin, flush=True)
            rounds.append((float(ours.stdout.readline()), peer.round()))
    we, they = (peer.samples / statistics.median(side) for side in zip(*rounds))
    return f"{we:.0f} | {they:.0f} | {we / they:.2f} | {disagreement:.1g}"


def main() -> None:
    binary, *counts = sys.argv[1:]
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
    print(
        "| Method | Threads | Precision | Ours | PyTorch | Ratio | Largest difference |"
    )
    print("|---|---|---|---|---|---|---|")
    # Without the instructions for it, bf16 is emulated and many times slower.
    kinds = ["f32", "bf16"] if torch.cpu._is_avx512_bf16_supported() else ["f32"]
    cases = itertools.product(CASES, counts or ["1", "2"], kinds)
    with tempfile.TemporaryDirectory() as folder:
        for (name, method, batches, changes), threads, kind in cases:
            torch.set_num_threads(int(threads))
            command = [binary, method, threads, str(batches), folder]
            figures = compare([*command, *changes, f"precision={kind}"], folder)
            print(f"| {name} | {threads} | {kind} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
