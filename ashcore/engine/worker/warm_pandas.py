"""Reads a throwaway table in a fork server, so that each worker's first frame is fast."""

import io

import pandas

pandas.read_csv(io.StringIO("name,value\na,1")).groupby("name").sum()
