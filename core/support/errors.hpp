#pragma once

#include <spdlog/fmt/fmt.h>

#include <stdexcept>
#include <utility>

namespace gemmlab {

// Bad usage or bad input. The message names the cause, and the exit status is 2.
struct InputError : std::runtime_error {
  template <class... Values>
  explicit InputError(fmt::format_string<Values...> format, Values&&... values)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}
};

}  // namespace gemmlab
