#include "catalogue/element_hints.hpp"

namespace gemmlab {
namespace {

// Every function has an `int` somewhere, so that word counts only where it must be an element.
ElementTypes types_among(const Words& words, bool integers_too) {
  ElementTypes types;
  for (const std::string& name : ElementType::names()) {
    const ElementType type = ElementType::named(name).value_or(ElementType());
    const auto is_its = [&](const std::string& word) {
      return word == cpp_name(type) || matches_glob(word, cpp_name(type) + "[234]");
    };
    if ((integers_too || !type.is_integer()) && std::ranges::any_of(words, is_its))
      types.push_back(type);
  }
  return types;
}

Words words_of(const Reach& reach) {
  Words words;
  for (const Declaration* declaration : reach)
    words.insert(declaration->words.begin(), declaration->words.end());
  return words;
}

Words words_of_first_matrix(const Declaration& function, const Outline& outline) {
  for (const Parameter& parameter : function.parameters) {
    if (parameter.declaration.find_first_of("*[") == std::string::npos) continue;
    Words words = words_in(parameter.declaration);
    words.erase(parameter.name);
    for (const Parameter& open : function.template_parameters) words.erase(open.name);
    words.merge(words_of(outline.reach(words)));  // its aliases
    return words;
  }
  return {};
}

Words words_of_instances(const Declaration& function, const Outline& outline) {
  Words words;
  for (const Declaration& other : outline.declarations()) {
    if (other.name() == function.name()) words.merge(words_in(other.instance));
  }
  return words;
}

}  // namespace

std::string cpp_name(ElementType type) {
#define GEMMLAB_NAME_(T, ...) std::pair{ElementType::of<T>(), #T},
  return std::map<ElementType, const char*>{GEMMLAB_ELEMENT_TYPES(GEMMLAB_NAME_)}.at(type);
#undef GEMMLAB_NAME_
}

ElementTypes own_types(const Declaration* function, const std::string& typed,
                       const GpuSource& source) {
  if (function == nullptr) return types_among(words_in(typed), false);
  for (const ElementTypes& types :
       {types_among(words_of_first_matrix(*function, source.outline()), true),
        types_among(words_in(typed), false),
        types_among(words_of_instances(*function, source.outline()), true),
        types_among(words_of(source.outline().reach(*function)), false)}) {
    if (!types.empty()) return types;
  }
  return {};
}

bool is_for_16_bits(const Declaration& function, const GpuSource& source) {
  Words words = words_of_first_matrix(function, source.outline());
  if (function.is_template()) words.merge(words_of_instances(function, source.outline()));
  return types_among(words, true).empty() &&
         std::ranges::any_of(words, [](const std::string& word) {
           return word == "half" || word == "__half" || word.ends_with("bfloat16");
         });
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

}  // namespace gemmlab
