"""Trains one of the 2024 paper's networks in PyTorch, for the `training` benchmark.

Arguments: the network, the threads, the steps, and .npy files of images and classes. It prints
"ready" after warming up, waits for a line, trains, and prints the seconds that took and the
accuracy on 1,000 of the images.
"""

import sys
import time

import numpy as np
import torch
from torch import nn

BATCH = 64
WARM_UP_STEPS = 20


def network(name: str) -> nn.Module:
    """As in the paper's appendix B."""
    if name == "mlp":
        hidden = [nn.Linear(784, 200), nn.ReLU(), nn.Linear(200, 200), nn.ReLU()]
        return nn.Sequential(nn.Flatten(), *hidden, nn.Linear(200, 10))
    first = [nn.Conv2d(1, 20, 5), nn.ReLU(), nn.MaxPool2d(2)]
    second = [nn.Conv2d(20, 50, 5), nn.ReLU(), nn.MaxPool2d(2)]
    head = [nn.Flatten(), nn.Linear(800, 500), nn.ReLU(), nn.Linear(500, 10)]
    return nn.Sequential(*first, *second, *head)


def main() -> None:
    """With --tuned, it takes the fused optimiser and the channels-last layout."""
    name, threads, steps, images_path, classes_path, *flags = sys.argv[1:]
    tuned = "--tuned" in flags
    torch.set_num_threads(int(threads))
    torch.set_flush_denormal(tuned)
    images = torch.from_numpy(np.load(images_path)).reshape(-1, 1, 28, 28)
    classes = torch.from_numpy(np.load(classes_path)).reshape(-1).long()
    model = network(name)
    if tuned:
        model.to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(model.parameters(), fused=tuned or None)

    def train(count: int) -> None:
        for batch in torch.randperm(len(images)).split(BATCH)[:count]:
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(images[batch]), classes[batch]).backward()
            optimiser.step()

    train(WARM_UP_STEPS)
    print("ready", flush=True)
    sys.stdin.readline()
    start = time.perf_counter()
    train(int(steps))
    seconds = time.perf_counter() - start
    accuracy = (model(images[:1000]).argmax(1) == classes[:1000]).float().mean()
    print(seconds, float(accuracy))


if __name__ == "__main__":
    main()
