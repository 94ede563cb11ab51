// A base for tests of the commands that read stored results.
#pragma once

#include "support/runner_test.hpp"

namespace gemmlab {

class StoredTest : public RunnerTest {
 protected:
  // Schema 1 as it was released. Every later release must read these.
  static std::vector<Record> released() {
    return Ran{{0, read_file(kProject / "tests/data/schema1.jsonl"), ""}}.records();
  }

  void store(const std::string& name, const std::vector<Record>& records) const {
    std::string text;
    for (const Record& record : records) text += to_text(record) + "\n";
    write(name, text);
  }
};

}  // namespace gemmlab
