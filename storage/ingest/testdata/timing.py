"""Regroups a CSV file into Parquet for each household, in the two ways that polars offers.

Prints the seconds that the faster way took. Starting Python is not counted, and nothing is synced.
"""
import os, sys, time
from concurrent.futures import ThreadPoolExecutor
import polars as pl

source, out = sys.argv[1:]

def read():
    table = pl.read_csv(source, infer_schema=False)
    return table.with_columns(pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%SZ", time_zone="UTC", cache=False))

def partitioned():
    read().write_parquet(f"{out}/partitioned", partition_by="household")

def one_by_one():
    def write(item):
        (household,), rows = item
        os.makedirs(f"{out}/each/{household}")
        rows.write_parquet(f"{out}/each/{household}/events.parquet")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(write, read().partition_by("household", as_dict=True).items()))

def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start

print(min(seconds(partitioned), seconds(one_by_one)))
