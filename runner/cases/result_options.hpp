// The options of `run` and `check` that say where results go and what the exit status is.
#pragma once

#include "catalogue/sources.hpp"
#include "command.hpp"
#include "results/output.hpp"

namespace runner {

struct ResultOptions {
  void declare(std::vector<Option>& options);
  [[nodiscard]] int exit_status(const gemmlab::Totals& totals, bool has_faulty_files) const;
  [[nodiscard]] gemmlab::OnError on_error() const;

  gemmlab::OutputRequest output;
  bool fail_on_skip = false;
};

}  // namespace runner
