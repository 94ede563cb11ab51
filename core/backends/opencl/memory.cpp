// OpenCL has buffers where the core has pointers. So each buffer gets a range of host addresses
// with no memory behind it, and a pointer into that range stands for a place in the buffer.
#include <sys/mman.h>

#include "backends/opencl/runtime.hpp"

namespace gemmlab::opencl {
namespace {

struct Allocation {
  Owned<cl_mem> buffer;
  std::size_t bytes;
  std::map<std::size_t, Owned<cl_mem>> tails = {};  // sub-buffers, by where they start
};

auto& allocations() {
  static auto& by_start = *new std::map<const std::byte*, Allocation, std::greater<>>;
  return by_start;
}

std::pair<Allocation*, std::size_t> find(const void* pointer) {
  const auto* address = static_cast<const std::byte*>(pointer);
  const auto found = allocations().lower_bound(address);
  if (found == allocations().end() || address >= found->first + found->second.bytes)
    throw std::runtime_error("a pointer that is given to a kernel is not device memory");
  return {&found->second, address - found->first};
}

}  // namespace

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(current_context(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
  const std::string refusal = "the device gives no buffer of " + std::to_string(bytes) + " bytes";
  if (status != CL_SUCCESS) throw Declined(refusal);
  Allocation allocation{{buffer, clReleaseMemObject}, bytes};
  void* range = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range == MAP_FAILED) throw Declined(refusal);
  allocations().emplace(static_cast<std::byte*>(range), std::move(allocation));
  return {static_cast<std::byte*>(range), [bytes](std::byte* start) {
            allocations().erase(start);
            munmap(start, bytes);
          }};
}

Location locate(const void* pointer) {
  const auto [allocation, offset] = find(pointer);
  return {allocation->buffer.get(), offset};
}

cl_mem buffer_at(const void* operand) {
  const std::pair<Allocation*, std::size_t> found = find(operand);
  Allocation& allocation = *found.first;
  if (found.second == 0) return allocation.buffer.get();
  Owned<cl_mem>& tail = allocation.tails[found.second];
  const cl_buffer_region region{found.second, allocation.bytes - found.second};
  const auto make = [&](cl_int* status) {
    return clCreateSubBuffer(allocation.buffer.get(), CL_MEM_READ_WRITE,
                             CL_BUFFER_CREATE_TYPE_REGION, &region, status);
  };
  if (!tail) tail = created("making a buffer at that offset", make, clReleaseMemObject);
  return tail.get();
}

}  // namespace gemmlab::opencl
