// `runner serve`: one command after another with the same worker, for python/gemmlab/runner.py.
//
// A request is a line of JSON. The reply is the command's records, then an answer or an error, and
// then an empty line.
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "cases/job.hpp"
#include "command.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// However the caller ends, no kernel may go on running.
void end_with_the_input() {
  std::thread([] {
    pollfd input{STDIN_FILENO, 0, 0};
    while (poll(&input, 1, -1) <= 0) {
    }
    kill(getpid(), SIGTERM);
  }).detach();
}

Json reply_to(const Json& request) try {
  if (request.contains("cache")) return {{"answer", cache_folder(request.at("cache"))}};
  auto words = request.at("words").get<Strings>();
  std::vector<char*> arguments{program_invocation_name};
  for (std::string& word : words) arguments.push_back(word.data());
  return {{"answer", dispatch({run_command(), check_command()}, static_cast<int>(arguments.size()),
                              arguments.data())}};
} catch (const InputError& error) {
  return {{"error", error.what()}};
}

int serve() {
  const auto worker = std::make_shared<Worker>(installation());
  shared_worker() = worker;
  end_with_the_input();
  for (std::string line; wait_readable(STDIN_FILENO, INFINITY) && std::getline(std::cin, line);)
    print_results(to_text(reply_to(Json::parse(line))) + "\n\n");
  return exit_code::kOk;
}

}  // namespace

Command serve_command() {
  return {"serve", "Work for the Python package, which starts this itself", {}, serve};
}

}  // namespace runner
