"""Times one optimiser step of a network with memory (`change`) in Tacet and in JAX, on one core.

Usage: memory_peers.py build/bench/gating_step

A step is 16 streams of 32 samples, with a state of 8 values in each device, and hidden layers of 64 and 16 in the
centre. JAX gets standardised float32 data, batches and noise drawn beforehand, one batched
product for all devices, and the whole loop jitted, with the quicker of a rolled and a partly unrolled recurrence.
"""

import sys
from collections.abc import Callable
from typing import Any

from step_peers import DECAY, LAMBDA, RATE, SAMPLES, microseconds, time_tacet  # This pins the process to one core.

import jax
import jax.numpy as jnp
import numpy as np

SHAPES = [(5, 4, 6, 32, 200), (5, 119, 6, 32, 60)]  # devices, features, classes, hidden units, steps timed
STREAMS, LENGTH, VALUES, HEARTBEAT = 16, 32, 8, 64


def step_cell(state: Any, outputs: Any) -> Any:
    clipped = jnp.clip(outputs, -2, 2)
    value, rate = jnp.split(clipped - clipped * jnp.abs(clipped) / 4, 2, axis=-1)
    return state + (rate + 1) / 2 * (value - state)


def loss(w: list[Any], kept: Any, rows: Any, labels: Any, bars: Any, unroll: int) -> tuple[Any, Any]:
    hidden = jax.nn.relu(rows @ w[0] + w[1])
    out = (rows @ w[2] + hidden @ w[3] + w[4]).reshape(len(rows), LENGTH, STREAMS, -1).transpose(1, 0, 2, 3)
    weights = jnp.exp(w[6])

    def device(before: Any, given: Any) -> tuple[Any, Any]:
        (state, held, wait), (outputs, bar) = before, given
        state = step_cell(state, outputs + state @ w[5])
        news = (weights * jnp.abs(state - held)).sum(-1, keepdims=True)
        smooth = jnp.where(wait > 1, news**4 / (1 + news**4), 0)
        speaks = (news > bar) | (wait <= 1)
        gate = speaks + smooth - jax.lax.stop_gradient(smooth)
        held = held + gate * (state - held)
        return (state, held, jnp.where(speaks, HEARTBEAT, wait - 1)), (held, gate)

    kept, (held, gates) = jax.lax.scan(device, kept, (out, bars), unroll=unroll)
    heard = held.transpose(0, 2, 1, 3).reshape(LENGTH * STREAMS, -1)
    scores = jax.nn.relu(jax.nn.relu(heard @ w[7] + w[8]) @ w[9] + w[10]) @ w[11] + w[12]
    truth = jax.nn.one_hot(labels, scores.shape[1])
    return (LAMBDA * gates.sum() - (truth * jax.nn.log_softmax(scores)).sum()) / len(labels), kept


def time_jax(devices: int, features: int, classes: int, units: int, steps: int, unroll: int) -> float:
    random = np.random.default_rng(1)
    x = random.standard_normal((devices, SAMPLES, features), dtype=np.float32)
    y = random.integers(classes, size=SAMPLES)
    starts = random.integers(SAMPLES - LENGTH, size=(steps, 1, STREAMS))
    batches = (starts + np.arange(LENGTH)[:, None]).reshape(steps, -1)
    bars = np.exp(0.2 * random.logistic(size=(steps, LENGTH, devices, STREAMS, 1))).astype(np.float32)
    shapes: list[tuple[int, ...]] = [(devices, features, units), (devices, 1, units)]
    shapes += [(devices, inputs, 2 * VALUES) for inputs in (features, units, 1, VALUES)]
    shapes += [(devices, 1, VALUES)]
    for inputs, outputs in [(devices * VALUES, 64), (64, 16), (16, classes)]:
        shapes += [(inputs, outputs), (1, outputs)]
    weights = [0.1 * random.standard_normal(shape, dtype=np.float32) for shape in shapes]

    def train(w: list[Any], data: Any, labels: Any, order: Any, noise: Any) -> Any:
        def step(state: Any, drawn: Any) -> tuple[Any, None]:
            (w, first, second, count, kept), (batch, bar) = state, drawn
            slopes, kept = jax.grad(loss, has_aux=True)(w, kept, data[:, batch], labels[batch], bar, unroll)
            first = [0.9 * m + 0.1 * g for m, g in zip(first, slopes)]
            second = [0.99 * v + 0.01 * g * g for v, g in zip(second, slopes)]
            rate = RATE * jnp.sqrt(1 - 0.99**count) / (1 - 0.9**count)
            w = [p * (1 - RATE * DECAY) - rate * m / (jnp.sqrt(v) + 1e-8) for p, m, v in zip(w, first, second)]
            return (w, first, second, count + 1, kept), None

        zeros = [jnp.zeros_like(each) for each in w]
        states = jnp.zeros((devices, STREAMS, VALUES))
        kept = (states, states, jnp.ones((devices, STREAMS, 1)))
        return jax.lax.scan(step, (w, zeros, zeros, 1.0, kept), (order, noise))[0]

    jitted = jax.jit(train)
    arguments = jax.device_put((weights, x, y, batches, bars))
    block: Callable[[Any], object] = jax.block_until_ready
    return microseconds(lambda: block(jitted(*arguments)), steps)


def main() -> None:
    print(f"Microseconds of processor time a step; JAX {jax.__version__}")
    for devices, features, classes, units, steps in SHAPES:
        in_jax = min(time_jax(devices, features, classes, units, steps, unroll) for unroll in (1, 4))
        print(f"\n{devices} devices x {features} features, {classes} classes\n  {'JAX':28}{in_jax:8.1f}")
        for name, taken in time_tacet(sys.argv[1], f"change {devices}x{features}x{classes}").items():
            print(f"  {'Tacet ' + name:28}{taken:8.1f}  {in_jax / taken:.2f}x JAX")


if __name__ == "__main__":
    main()
