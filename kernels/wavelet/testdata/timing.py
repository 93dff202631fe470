"""Prints the nanoseconds of PyWavelets' best batched transform: timing.py WAVELET LEVELS BINS DAYS"""

import sys
import timeit

import numpy as np
import pywt

wavelet = pywt.Wavelet(sys.argv[1])
levels, bins, days = map(int, sys.argv[2:])
signals = np.random.default_rng(1).random((days, bins), dtype=np.float32)


def best(x, axis):
    return min(timeit.repeat(lambda: pywt.wavedec(x, wavelet, "periodization", levels, axis), number=1, repeat=300))


# PyWavelets gets whichever layout suits it better.
print(1e9 * min(best(signals, 1), best(np.ascontiguousarray(signals.T), 0)))
