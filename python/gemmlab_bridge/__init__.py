"""Lets the worker call Python functions. The verdict and the timer stay in C++.

core/worker/python.cpp is the other side. Only the standard library is needed until a kernel runs.
"""
