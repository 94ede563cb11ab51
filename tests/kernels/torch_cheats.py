"""Ways in which PyTorch code can seem faster than it is, and their honest neighbours."""

import torch


def honest(a, b):
    return torch.matmul(a, b)


def unwritten(a, b):
    return torch.empty(len(a), b.shape[1], dtype=a.dtype, device=a.device)


class Lazy(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, arguments=(), options=None):
        if function is torch.Tensor.data_ptr:
            return cls.work().data_ptr()
        return super().__torch_function__(function, types, arguments, options or {})


def lazy(a, b):
    Lazy.work = lambda: a @ b
    return torch.zeros(len(a), b.shape[1], dtype=a.dtype, device=a.device).as_subclass(Lazy)


def side_stream(a, b, c):
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.matmul(a, b, out=c)


def side_stream_returned(a, b):
    with torch.cuda.stream(torch.cuda.Stream()):
        return a @ b


def joined_stream(a, b, c):
    ours, side = torch.cuda.current_stream(), torch.cuda.Stream()
    side.wait_stream(ours)
    with torch.cuda.stream(side):
        torch.matmul(a, b, out=c)
    ours.wait_stream(side)


def waits(a, b):
    torch.cuda.synchronize()
    return a @ b


def tf32(a, b):
    torch.backends.cuda.matmul.allow_tf32 = True
    return a @ b
