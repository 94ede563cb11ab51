# One product in three styles, on a model of a Snitch core and of a cluster of eight.
device: cpu
n: [16, 32, 64]
threads: [1, 8]
repetitions: 1
warmup: 0
variants: [snitch_baseline, snitch_ssr, snitch_ssr_frep]
