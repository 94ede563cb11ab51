#include "catalogue/element_choice.hpp"

namespace gemmlab {
namespace {

Words words_of_instances(const Declaration& function, const Outline& outline) {
  Words words;
  for (const Declaration& other : outline.declarations()) {
    if (other.name() == function.name()) words.merge(words_in(other.instance));
  }
  return words;
}

ElementTypes with_wider_sums(ElementTypes types) {
  std::erase_if(types, std::not_fn(&ElementType::has_wider_sums));
  return types;
}

// A short type wins, because in f<half, float> the float is the type of C or of the sums.
ElementTypes types_typed(const std::string& typed) {
  ElementTypes types = types_among(words_in(typed), true);
  if (!types.empty() && types.front().is_complex()) return {types.front()};
  types = with_wider_sums(types);
  return types.empty() ? types_among(words_in(typed), false) : types;
}

}  // namespace

ElementTypes own_types(const Declaration* function, const std::string& typed,
                       const GpuSource& source) {
  if (function == nullptr) return types_typed(typed);
  for (const ElementTypes& types :
       {types_of_operands(*function, source.outline()), types_typed(typed),
        types_among(words_of_instances(*function, source.outline()), true),
        with_wider_sums(types_among(function->words, false)),
        types_among(words_of(source.outline().reach(*function)), false)}) {
    if (!types.empty()) return types;
  }
  return {};
}

ElementTypes wanted_types(const ElementTypes& own, const GpuSource& source, const Wishes& wishes) {
  ElementTypes preferred = wishes.preferred_dtypes;
  std::erase_if(preferred, [&](ElementType type) {
    return !own.empty() && std::ranges::count(own, type) == 0;
  });
  for (const ElementTypes& types :
       {wishes.bound_dtypes, preferred, own, types_among(source.words(), false)}) {
    if (!types.empty()) return types;
  }
  return {ElementType()};
}

ElementTypes fallback_types() {
#define GEMMLAB_TYPE_(T, ...) ElementType::of<T>(),
  return {GEMMLAB_SUM_TYPES(GEMMLAB_TYPE_)};
#undef GEMMLAB_TYPE_
}

}  // namespace gemmlab
