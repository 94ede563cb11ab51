// Reads which element types a user's code names, and how it spells them.
#pragma once

#include "catalogue/gpu_source.hpp"

namespace gemmlab {

using ElementTypes = std::vector<ElementType>;

// The types that these words name. `of_elements` says that the words are known to describe matrix
// elements. Otherwise an integer or a complex type does not count, and a 16-bit type counts only if
// there is no wider one, because every function has an `int` somewhere and many have a variable
// named `half`.
ElementTypes types_among(const Words& words, bool of_elements);
// The types that the declarations of A and B name.
ElementTypes types_of_operands(const Declaration& function, const Outline& outline);
// Whether they name only bytes, as uint8_t does.
bool takes_plain_bytes(const Declaration& function, const Outline& outline);
// The place of the bias, or the number of parameters if there is none.
std::size_t place_of_bias(const std::vector<Parameter>& parameters);

// The function's pointer parameters, except alpha, beta, the scales and the bias.
std::vector<Parameter> matrices_of(const Declaration& function);

// The types of A and B, of C, and of the sums, as the file spells them.
struct TypeNames {
  ElementType type_of_c = {};
  std::string element = "double", c = element, sum = element;
  bool has_wide_bias = false;  // A and B are short, and it holds floats
  bool has_plain_bytes = false;
};
// The setting `c_dtype` decides the type of C where the function does not show it.
TypeNames type_names(ElementType type, const Declaration* function, const GpuSource& source,
                     const std::string& c_dtype);

}  // namespace gemmlab
