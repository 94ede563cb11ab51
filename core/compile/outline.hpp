// Which of a source's declarations need which, so that a kernel can be built when other code in its
// file cannot. It goes by names alone, and so may find more than is really needed.
#pragma once

#include "compile/platforms.hpp"

namespace gemmlab {

using Reach = std::set<const Declaration*>;

class Outline {
 public:
  Outline(std::vector<Declaration> declarations, GpuMaker maker);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  [[nodiscard]] const std::vector<Declaration>& declarations() const { return declarations_; }
  [[nodiscard]] std::vector<const Declaration*> named(const std::string& name) const;
  // The declarations that code with these words needs, directly or through others.
  [[nodiscard]] Reach reach(const Words& words) const;
  // The declarations that the function needs, including the function itself.
  [[nodiscard]] Reach reach(const Declaration& function) const;

  // The ids of the declarations outside `needed`. With `only_doubtful`, these are just the ones
  // that may not compile on this platform, and their users.
  [[nodiscard]] Words unneeded(const Reach& needed, bool only_doubtful) const;
  // The first construct in `needed` that this platform lacks, or an empty text. With `or_partial`,
  // a construct that gemmlab supplies only in part counts too.
  [[nodiscard]] std::string foreign_in(const Reach& needed, bool or_partial) const;

 private:
  [[nodiscard]] std::vector<const Declaration*> meant_by(const std::string& word,
                                                         const Declaration& user) const;

  std::vector<Declaration> declarations_;
  GpuMaker maker_;
  std::multimap<std::string, const Declaration*> by_name_, by_word_;
  Reach doubtful_;  // they use something that this platform lacks, wholly or in part
};

Words words_of(const Reach& reach);
// Whether any word in these declarations matches.
bool mentions(const Reach& reach, const std::string& glob);

}  // namespace gemmlab
