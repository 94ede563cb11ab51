"""Right kernels that import nothing, so they get NumPy arrays on the CPU and tensors on a GPU."""


def ceil_div(a, b):
    return -(-a // b)


def returns(a, b):
    print("a line from the kernel")
    return a @ b


def fills(x, y, z):
    z[:] = x @ y


def scales(a, b, c, *, alpha, beta):
    c[:] = alpha * (a @ b) + (beta * c if beta else 0)


def only_reads_c(alpha, A, B, beta, C):
    return alpha * (A @ B) + (beta * C if beta else 0)


def in_bands(a, b, out=None, ROWS=8):
    for band in range(ceil_div(len(a), ROWS)):
        out[band * ROWS:(band + 1) * ROWS] = a[band * ROWS:(band + 1) * ROWS] @ b
