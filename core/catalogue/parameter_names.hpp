// What people call the parameters of a matrix product.
#pragma once

#include <gemmlab/arguments.hpp>
#include <optional>

#include "support/text.hpp"

namespace gemmlab {

// A name without its decorations, such as d_ or num, in lower case.
std::string pointer_word(const std::string& name);
std::string integer_word(const std::string& name);

std::optional<Argument> scalar_named(const std::string& name);
std::optional<Argument> matrix_named(const std::string& name);

// Without other signs of a batch, a name such as strideA is a pitch.
std::optional<Argument> integer_named(const std::string& name, bool is_batched = false);

// x and W are A and B only as a pair among `names`, since in (X, Y, Z) or (A, x, y) they mean
// something else.
std::optional<Argument> part_of_layer(const std::string& name, const Strings& names);

// What the name alone stands for, in a parameter of any kind.
std::optional<Argument> argument_named(const std::string& name);

// The place of the bias among parameters of these names, or their number if there is none.
std::size_t place_of_bias(const Strings& names);

// Its name in a call: "A", "lda".
std::string name_of(Argument argument);

// The scales of A or of B. `names` are those of all the function's parameters.
std::optional<Argument> scale_named(const std::string& name, const Strings& names);

}  // namespace gemmlab
