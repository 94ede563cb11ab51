// Other programs. They are started from a list of words, never through a shell.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gemmlab {

// Thrown from a wait once SIGINT, SIGTERM or SIGHUP has arrived.
struct Interrupted {
  int signal;
};

// Turns those signals into Interrupted, so that children are stopped and results are kept.
void catch_interrupts();
void throw_if_interrupted();

// A child process in a group of its own. It dies with this object, or with this process.
class Child {
 public:
  struct Redirect {
    int ours, theirs;
  };

  Child(const Strings& command, const std::vector<Redirect>& redirects,
        const fs::path& folder = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { end(0); }

  // Gives it `grace_seconds` to end, then kills its group. Returns the status from waitpid.
  int end(double grace_seconds);

 private:
  pid_t id_ = -1;
  int status_ = 0;
};

// False when the time ran out first.
bool wait_readable(int descriptor, double seconds);
// "exit status 3" or "signal 11 (Segmentation fault)".
std::string describe_exit(int wait_status);
bool is_memory_fault(int wait_status);
// Whether SIGKILL ended it, as happens when memory runs out.
bool was_killed(int wait_status);

struct Finished {
  int exit_code = 0;  // 128 + the number, after a signal
  std::string out, err;
};

// Throws InputError when the program cannot be started.
Finished run_program(const Strings& command, const fs::path& folder = {});
// The same, but an exit status other than 0 is an InputError too. Returns its standard output.
std::string output_of(const Strings& command);
// Looks in PATH, then in `other_folders`.
std::optional<fs::path> find_program(const std::string& name,
                                     const std::vector<fs::path>& other_folders = {});

}  // namespace gemmlab
