// A piece of memory that a kernel may use: an operand, a workspace, or a variable.
#pragma once

#include <string>

#include "backends/cpu/watch/shadow.hpp"

namespace gemmlab::cpu {

struct Span {
  Address begin = 0, end = 0;

  static Span of(const void* start, std::size_t bytes) {
    return {reinterpret_cast<Address>(start), reinterpret_cast<Address>(start) + bytes};
  }
  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool holds(Address address, std::size_t bytes = 1) const {
    return address - begin < size() && bytes <= end - address;
  }
};

struct Array {
  enum class Kind : std::uint8_t {
    kInput,  // nothing may write it, so its reads cannot race
    kGlobal,
    kShared,
    kPointerToDynamic  // what `extern __shared__` has become
  };

  std::string name;
  Kind kind = Kind::kGlobal;
  Span own = {};
  Span readable = {};  // these bytes can be read without a fault
  Span near = {};      // an access here is attributed to this array

  std::size_t element_bytes = 0;                 // if it is 0, each access is taken for one element
  std::vector<std::int64_t> inner_extents = {};  // as it lies in memory, without the outermost
  std::size_t row_bytes = 0;                     // a row without its padding, or 0 if unpadded
  bool is_transposed = false;

  Shadow shadow = {};

  [[nodiscard]] bool is_shared() const { return kind == Kind::kShared; }
  [[nodiscard]] bool is_in_padding(Address address, std::size_t bytes) const {
    return row_bytes != 0 &&
           (address - own.begin) % (inner_extents.back() * element_bytes) + bytes > row_bytes;
  }
  // The index of this address, as the source would write it.
  [[nodiscard]] std::vector<std::int64_t> index_of(Address address, std::size_t access_bytes) const;
  // "16 x 17", or "4096 bytes"
  [[nodiscard]] std::string size_text() const;
};

}  // namespace gemmlab::cpu
