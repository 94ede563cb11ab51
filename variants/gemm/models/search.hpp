// The one search for the fastest way to run a kernel: a compiled form, and a number of parts of k.
//
// A kernel's model is made of a shape and a card, and has these members:
//   kParams, kForms, values_of(form)   the parameters that name a form, and each form's values
//   parts_to_try(form)                 empty if the form cannot run the shape
//   way(form, parts)                   with its modelled time
#pragma once

#include <cmath>
#include <set>

#include "../tiles/schedule.hpp"
#include "card.hpp"

namespace models {

struct Way {
  std::size_t form = 0;
  int parts = 1;
  double cycles = INFINITY;
};

// Cutting is for the tiles of a last, partly filled round. So the numbers worth trying are those
// that fill a few rounds, and a ladder of smaller ones.
inline std::set<int> numbers_of_parts(const tiles::Schedule& whole, int blocks) {
  const int left_over = whole.tiles % blocks;
  std::set<int> numbers{1};
  // A number is lowered as far as it can be without making the longest part longer.
  const auto add = [&](int parts) {
    numbers.insert(gemmlab::ceil_div(whole.steps, gemmlab::ceil_div(whole.steps, parts)));
  };
  if (left_over == 0) return numbers;
  for (int rounds = 1; rounds <= tiles::kMostRoundsOfParts; ++rounds)
    add(rounds * blocks / left_over);
  for (int parts = 2; parts < blocks / left_over; parts += gemmlab::ceil_div(parts, 2)) add(parts);
  return numbers;
}

template <class Model>
std::string listed_forms() {
  const auto joined = [](const auto& items, auto text_of) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : "/") + text_of(item);
    return text;
  };
  std::string text = joined(Model::kParams, [](const char* name) { return std::string(name); });
  for (std::size_t form = 0; form < Model::kForms; ++form) {
    if (form > 0 && Model::values_of(form) == Model::values_of(form - 1)) continue;
    text += form == 0 ? ", are " : ", ";
    text += joined(Model::values_of(form), [](int value) { return std::to_string(value); });
  }
  return "its forms, as " + text;
}

// The search fills in each parameter that `wanted` lacks or leaves at 0.
template <class Model>
Way fastest_way(const Model& model, const std::map<std::string, int>& wanted = {}) {
  const auto wish_for = [&](const char* name) {
    const auto found = wanted.find(name);
    return found == wanted.end() ? 0 : found->second;
  };
  const auto is_wanted = [&](const char* name, int value) {
    return wish_for(name) == 0 || wish_for(name) == value;
  };
  Way best;
  bool is_built = false;
  for (std::size_t form = 0; form < Model::kForms; ++form) {
    if (!std::ranges::equal(Model::kParams, Model::values_of(form), is_wanted)) continue;
    is_built = true;
    std::set<int> numbers = model.parts_to_try(form);
    if (!numbers.empty() && wish_for("parts") > 0) numbers = {wish_for("parts")};
    for (const int parts : numbers) {
      if (const Way way = model.way(form, parts); way.cycles < best.cycles) best = way;
    }
  }
  if (!is_built) throw gemmlab::Declined(listed_forms<Model>());
  if (std::isinf(best.cycles)) throw gemmlab::Declined(Model::kWhyNoFormRuns);
  return best;
}

// For a record. Given back as `wanted`, these values name the same way.
template <class Model>
gemmlab::Fields fields_of(const Way& way) {
  gemmlab::Fields fields;
  for (std::size_t i = 0; i < Model::kParams.size(); ++i)
    fields.emplace_back(Model::kParams.at(i), Model::values_of(way.form).at(i));
  fields.emplace_back("parts", way.parts);
  return fields;
}

}  // namespace models
