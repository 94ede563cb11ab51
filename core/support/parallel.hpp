#pragma once

#include <cstddef>
#include <functional>

namespace gemmlab {

// Calls work(begin, end) on parts of [0, count), on as many cores as the work is worth.
// `item_cost` is roughly the number of values that one item touches.
void parallel_for(std::size_t count, std::size_t item_cost,
                  const std::function<void(std::size_t, std::size_t)>& work);

// Calls work(0) to work(count - 1), each of which is long, such as a compilation.
void parallel_each(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace gemmlab
