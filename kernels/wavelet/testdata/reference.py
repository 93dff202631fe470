"""Writes PyWavelets' transforms of one signal: python reference.py > reference.json"""

import json

import numpy as np
import pywt

LEVELS = 3
signal = np.random.default_rng(1).normal(size=24).round(2)


def stacked(bands):
    return np.concatenate(bands).round(6).tolist()


cases = [
    {
        "wavelet": name,
        "levels": LEVELS,
        "signal": signal.tolist(),
        "decimated": stacked(pywt.wavedec(signal, name, "periodization", LEVELS)),
        "undecimated": stacked(pywt.swt(signal, name, LEVELS, trim_approx=True)),
    }
    for name in ("haar", "db2", "db4", "sym4", "coif1", "bior2.2")
]
print("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]")
