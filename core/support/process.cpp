#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <limits>
#include <thread>

#include "support/errors.hpp"
#include "support/machine.hpp"
#include "support/stopwatch.hpp"

namespace gemmlab {
namespace {

std::atomic<int> caught_signal = 0;

// This runs between fork and exec, so it may make only async-signal-safe calls.
[[noreturn]] void become(const char* program, char* const* words,
                         std::vector<Child::Redirect>& redirects, const fs::path& folder,
                         pid_t parent) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signal(SIGTTOU, SIG_IGN);  // outside the terminal's group, a write must not stop it
  signal(SIGPIPE, SIG_DFL);
  // In two passes, as one redirect's source may be another's target.
  for (auto& redirect : redirects) redirect.ours = fcntl(redirect.ours, F_DUPFD_CLOEXEC, 16);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  for (const auto& redirect : redirects) dup2(redirect.ours, redirect.theirs);
  if (getppid() == parent && (folder.empty() || chdir(folder.c_str()) == 0)) execv(program, words);
  _exit(127);
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int number) {
    // `timeout` and Slurm send a signal twice at once, so only a later repeat ends the process
    // immediately.
    static std::atomic<std::time_t> first = 0;
    if (caught_signal.exchange(number) == 0) first = std::time(nullptr);
    if (first == 0 || std::time(nullptr) - first < 2) return;
    signal(number, SIG_DFL);
    raise(number);
  };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction earlier{};
    sigaction(number, &action, &earlier);
    if (number == SIGHUP && earlier.sa_handler == SIG_IGN)
      sigaction(number, &earlier, nullptr);  // nohup
  }
}

void throw_if_interrupted() {
  if (caught_signal != 0) throw Interrupted{caught_signal};
}

Child::Child(const Strings& command, const std::vector<Redirect>& redirects,
             const fs::path& folder) {
  const std::optional<fs::path> found = find_program(command.at(0));
  if (!found) throw InputError("cannot run {}: there is no such program", command[0]);
  const fs::path program = fs::absolute(*found);
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  std::vector<Redirect> scratch = redirects;
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw InputError("cannot start {}: {}", command[0], std::strerror(errno));
  if (id_ == 0) become(program.c_str(), words.data(), scratch, folder, parent);
  setpgid(id_, id_);
}

int Child::end(double grace_seconds) {
  if (id_ <= 0) return status_;
  const Stopwatch waited;
  siginfo_t ended{};
  // WNOWAIT keeps the process id reserved, so the kill below cannot hit an unrelated process.
  while (waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0 &&
         waited.seconds() < grace_seconds && caught_signal == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  kill(-id_, SIGKILL);
  waitpid(std::exchange(id_, -1), &status_, 0);
  return status_;
}

bool wait_readable(int descriptor, double seconds) {
  const Stopwatch waited;
  pollfd watched{descriptor, POLLIN, 0};
  while (true) {
    throw_if_interrupted();
    const double left = std::clamp(seconds - waited.seconds(), 0.0, 0.2);
    if (poll(&watched, 1, static_cast<int>(std::ceil(left * 1e3))) > 0) return true;
    if (left == 0) return false;
  }
}

std::string describe_exit(int wait_status) {
  if (!WIFSIGNALED(wait_status) && WEXITSTATUS(wait_status) == 127)
    return "exit status 127, as after a call to a function that is not linked";
  if (!WIFSIGNALED(wait_status)) return fmt::format("exit status {}", WEXITSTATUS(wait_status));
  return fmt::format("signal {} ({})", WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
}

bool is_memory_fault(int wait_status) {
  return WIFSIGNALED(wait_status) &&
         (WTERMSIG(wait_status) == SIGSEGV || WTERMSIG(wait_status) == SIGBUS);
}

bool was_killed(int wait_status) {
  return WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL;
}

Finished run_program(const Strings& command, const fs::path& folder) {
  const ScratchFolder scratch;
  const auto create = [&](const char* name) {
    return FileDescriptor(
        open((scratch.path() / name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  };
  const FileDescriptor out = create("out");
  const FileDescriptor err = create("err");
  Child child(command, {{out.get(), STDOUT_FILENO}, {err.get(), STDERR_FILENO}}, folder);
  const int status = child.end(std::numeric_limits<double>::infinity());
  throw_if_interrupted();
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          read_file(scratch.path() / "out"), read_file(scratch.path() / "err")};
}

std::string output_of(const Strings& command) {
  Finished finished = run_program(command);
  if (finished.exit_code != 0)
    throw InputError("`{}` failed: {}", shell_line(command), trimmed(finished.err + finished.out));
  return std::move(finished.out);
}

std::optional<fs::path> find_program(const std::string& name,
                                     const std::vector<fs::path>& other_folders) {
  std::vector<fs::path> candidates;
  if (contains(name, "/")) {
    candidates.emplace_back(name);
  } else {
    for (const std::string& folder : split(environment("PATH"), ':')) {
      if (!folder.empty()) candidates.push_back(fs::path(folder) / name);
    }
    for (const fs::path& folder : other_folders) candidates.push_back(folder / name);
  }
  for (const fs::path& candidate : candidates) {
    if (access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace gemmlab
