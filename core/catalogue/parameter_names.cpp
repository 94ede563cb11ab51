#include "catalogue/parameter_names.hpp"

#include <cctype>

namespace gemmlab {
namespace {

using enum Argument;
using NameTable = std::vector<std::pair<Argument, const char*>>;

// Splits a name such as "numARows" or "d_mat_a" into words, drops the `fillers`, and returns the
// rest sorted and in lower case.
std::string essence(const std::string& name, const Strings& fillers) {
  const auto is = [&](int (*test)(int), std::size_t at) {
    return at < name.size() && test(static_cast<unsigned char>(name[at])) != 0;
  };
  std::string parted;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && is(std::isupper, at) && (!is(std::isupper, at - 1) || is(std::islower, at + 1)))
      parted += '_';
    parted += name[at];
  }
  Strings words = split(lowercase(parted), '_');
  std::erase(words, "");
  // A name of one word is kept, because a filler alone can be a name, such as D.
  for (const std::string& filler : fillers) {
    if (words.size() > 1) std::erase(words, filler);
  }
  std::ranges::sort(words);
  return joined(words, "_");
}

std::optional<Argument> looked_up(const std::string& word, const NameTable& table) {
  for (const auto& [argument, globs] : table) {
    for (const std::string& glob : split(globs, ' ')) {
      if (matches_glob(word, glob)) return argument;
    }
  }
  return {};
}

}  // namespace

std::string pointer_word(const std::string& name) {
  return essence(name, {"ptr", "dev",  "device", "gpu",    "mat",   "matrix", "global", "gmem",
                        "gm",  "data", "buf",    "tensor", "array", "in",     "input",  "d",
                        "g",   "h",    "m",      "p",      "ptrs",  "arr",    "list"});
}

std::optional<Argument> scalar_named(const std::string& name) {
  return looked_up(lowercase(name), {{kAlpha, "*alpha* alfa"}, {kBeta, "*beta*"}});
}

std::optional<Argument> matrix_named(const std::string& name) {
  return looked_up(pointer_word(name),
                   {{kA, "a [dp]a mata aarray lhs left in1 input1 mat1"},
                    {kB, "b [dp]b matb barray rhs right in2 input2 mat2"},
                    {kC, "c [dp]c matc carray d out output c_out* res result dst dest"}});
}

std::string integer_word(const std::string& name) {
  const std::string word = essence(
      name, {"num", "size", "dim", "len", "matrix", "mat", "global", "total", "of", "param"});
  return replaced(
      replaced(replaced(replaced(word, "columns", "col"), "cols", "col"), "rows", "row"), "_", "");
}

std::optional<Argument> integer_named(const std::string& name, bool is_batched) {
  const std::string word = integer_word(name);
  const std::optional<Argument> stride = looked_up(
      replaced(replaced(word, "batch", ""), "stride", ""),
      {{kStrideA, "a x in input"}, {kStrideB, "b w weight"}, {kStrideC, "c d y out output"}});
  if (stride && contains(word, "stride"))
    return is_batched || contains(word, "batch")
               ? *stride
               : static_cast<Argument>(static_cast<int>(*stride) - static_cast<int>(kStrideA) +
                                       static_cast<int>(kLda));
  return looked_up(
      word, {{kM, "m mm ldm row nrow height ha ah hc ch [ac]row row[ac] [ac]nrow [ac]height"},
             {kN,
              "n nn ldn col ncol coln width wb bw wc cw [bc]col col[bc] [bc]coln [bc]width "
              "featuresout out dout"},
             {kK,
              "k kk kld depth inner common wa aw hb bh acol cola acoln awidth brow rowb bnrow "
              "bheight featuresin in din"},
             {kLda, "ld[ax] ald apitch pitcha"},
             {kLdb, "ld[bw] bld bpitch pitchb"},
             {kLdc, "ld[cdy] cld cpitch pitchc"},
             {kBatchCount,
              "batch batches batchcount batchescount batchn batchesn nbatch nbatches batchsize "
              "numbatch numbatches bsz count matrices"},
             {kHasBias, "biashas biasuse addbias biaswith"}});
}

std::optional<Argument> part_of_layer(const std::string& name, const Strings& names) {
  const auto part_named = [](const std::string& one) {
    return looked_up(pointer_word(one),
                     {{kA, "x input inp in"}, {kB, "w weight weights"}, {kC, "y"}, {kBias, "b"}});
  };
  const auto has = [&](Argument part) { return std::ranges::count(names, part, part_named) > 0; };
  return has(kA) && has(kB) ? part_named(name) : std::nullopt;
}

std::optional<Argument> scale_named(const std::string& name, const Strings& names) {
  const std::string word = replaced(
      essence(name, {"ptr", "dev", "device", "d", "g", "p", "gmem", "factor", "factors", "tensor"}),
      "_", "");
  const std::string side = replaced(replaced(replaced(word, "scales", ""), "scale", ""), "sf", "");
  if (side != word)
    return looked_up(side, {{kScaleA, "a x lhs input act"}, {kScaleB, "b w rhs weight weights"}});
  // Alone, `As` and `Bs` may be the matrices themselves.
  const auto has = [&](Argument matrix) {
    return std::ranges::any_of(names, [&](const std::string& other) {
      return matrix_named(other) == matrix || part_of_layer(other, names) == matrix;
    });
  };
  if (!has(kA) || !has(kB)) return {};
  return looked_up(word, {{kScaleA, "as sa xs sx"}, {kScaleB, "bs sb ws sw"}});
}

std::optional<Argument> argument_named(const std::string& name) {
  if (place_of_bias({name}) == 0) return kBias;
  for (const auto found :
       {scale_named(name, {}), scalar_named(name), matrix_named(name), integer_named(name)}) {
    if (found) return found;
  }
  return looked_up(lowercase(name), {{kStream, "*stream*"}, {kHandle, "*handle*"}});
}

std::size_t place_of_bias(const Strings& names) {
  const auto is_named_so = [](const std::string& name) {
    return looked_up(pointer_word(name), {{kBias, "bias biases [dp]bias bias_vec bias_vector"}})
        .has_value();
  };
  auto found = std::ranges::find_if(names, is_named_so);
  // In upper case, B may be the size of a layer's batch.
  if (found == names.end())
    found = std::ranges::find_if(names, [&](const std::string& name) {
      return name != "B" && part_of_layer(name, names) == kBias;
    });
  return found - names.begin();
}

std::string name_of(Argument argument) {
  return std::array{"A",        "B",        "C",        "bias",        "scale_a",
                    "scale_b",  "A_array",  "B_array",  "C_array",     "m",
                    "n",        "k",        "lda",      "ldb",         "ldc",
                    "stride_a", "stride_b", "stride_c", "batch_count", "has_bias",
                    "alpha",    "beta",     "stream",   "handle",      ""}
      .at(static_cast<std::size_t>(argument));
}

}  // namespace gemmlab
