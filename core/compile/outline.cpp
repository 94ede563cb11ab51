#include "compile/outline.hpp"

namespace gemmlab {

Outline::Outline(std::vector<Declaration> declarations, GpuMaker maker)
    : declarations_(std::move(declarations)), maker_(maker) {
  for (const Declaration& declaration : declarations_) {
    // Explicit instantiations are never needed, because each use instantiates the template again.
    if (declaration.kind == Declaration::Kind::kInstantiation) continue;
    for (const std::string& name : declaration.names) by_name_.emplace(name, &declaration);
    for (const std::string& word : declaration.words) by_word_.emplace(word, &declaration);
    if (!foreign_construct(declaration, maker).empty() ||
        !partial_construct(declaration, maker).empty())
      doubtful_.insert(&declaration);
  }
}

std::vector<const Declaration*> Outline::named(const std::string& name) const {
  std::vector<const Declaration*> found;
  for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry)
    found.push_back(entry->second);
  return found;
}

// Picks the declarations of `word` that are in the namespace which `user` means. Tutorials often
// repeat the same helper names in a namespace for each step.
std::vector<const Declaration*> Outline::meant_by(const std::string& word,
                                                  const Declaration& user) const {
  std::vector<const Declaration*> all = named(word);
  const auto found = user.qualifiers.find(word);
  if (all.size() < 2 || found == user.qualifiers.end()) return all;
  std::vector<const Declaration*> meant;
  for (const std::string& qualifier : found->second) {
    const std::string& space =
        !qualifier.empty() || user.namespaces.empty() ? qualifier : user.namespaces.back();
    const std::size_t before = meant.size();
    std::ranges::copy_if(all, std::back_inserter(meant), [&](const Declaration* one) {
      return !space.empty() && contains(one->namespaces, space);
    });
    if (meant.size() == before) return all;
  }
  return meant;
}

Reach Outline::reach(const Words& words) const {
  Declaration user;
  user.words = words;
  Reach found = reach(user);
  found.erase(&user);
  return found;
}

Reach Outline::reach(const Declaration& function) const {
  std::vector pending = named(function.owner);
  pending.push_back(&function);
  Reach found(pending.begin(), pending.end());
  while (!pending.empty()) {
    const Declaration& user = *pending.back();
    pending.pop_back();
    for (const std::string& word : user.words) {
      for (const Declaration* used : meant_by(word, user)) {
        // A kernel's local variables often have the names of a program's global ones.
        const bool is_unlikely = word == "main" || (used->kind == Declaration::Kind::kOther &&
                                                    !foreign_construct(*used, maker_).empty());
        if (!is_unlikely && found.insert(used).second) pending.push_back(used);
      }
    }
  }
  return found;
}

Words Outline::unneeded(const Reach& needed, bool only_doubtful) const {
  // Operators and using-directives have no name to follow, so all that can compile here are kept.
  Reach settled = needed;
  for (const Declaration& declaration : declarations_) {
    if (!declaration.names.empty()) continue;
    Reach own = reach(declaration);
    if (foreign_in(own, false).empty()) settled.merge(own);
  }
  std::vector<const Declaration*> pending;
  for (const Declaration& declaration : declarations_) {
    if (!only_doubtful || doubtful_.contains(&declaration)) pending.push_back(&declaration);
  }
  // When a declaration is left out, everything that uses it must be left out too.
  Words ids;
  while (!pending.empty()) {
    const Declaration* next = pending.back();
    pending.pop_back();
    if (!settled.insert(next).second) continue;
    ids.insert(next->id());
    for (const std::string& name : next->names) {
      for (auto [user, end] = by_word_.equal_range(name); user != end; ++user)
        pending.push_back(user->second);
    }
  }
  for (const Declaration& declaration : declarations_) {
    if (declaration.kind == Declaration::Kind::kInstantiation) ids.insert(declaration.id());
  }
  return ids;
}

std::string Outline::foreign_in(const Reach& needed, bool or_partial) const {
  for (const auto construct_in : {foreign_construct, partial_construct}) {
    for (const Declaration* declaration : needed) {
      if (!doubtful_.contains(declaration)) continue;
      if (std::string found = construct_in(*declaration, maker_); !found.empty()) return found;
    }
    if (!or_partial) break;
  }
  return {};
}

Words words_of(const Reach& reach) {
  Words words;
  for (const Declaration* declaration : reach)
    words.insert(declaration->words.begin(), declaration->words.end());
  return words;
}

bool mentions(const Reach& reach, const std::string& glob) {
  return std::ranges::any_of(
      reach, [&](const Declaration* declaration) { return has_match(declaration->words, {glob}); });
}

}  // namespace gemmlab
