#include "support/runner_test.hpp"

#include "support/machine.hpp"

namespace gemmlab {

std::string python_that_can(const std::string& statement) {
  for (const std::string& program : {environment("GEMMLAB_TEST_PYTHON"), std::string("python3"),
                                     std::string("/usr/bin/python3")}) {
    if (!program.empty() && find_program(program) &&
        run_program({program, "-c", statement}).exit_code == 0)
      return program;
  }
  return {};
}

std::vector<Record> Ran::records() const {
  std::vector<Record> found;
  for (const std::string& line : split(out, '\n')) {
    if (!line.empty()) found.push_back(Json::parse(line));
  }
  return found;
}

Record Ran::record_of(const std::string& variant) const {
  for (const Record& record : records()) {
    if (record.at("variant") == variant) return record;
  }
  throw std::runtime_error("no record of " + variant + " in:\n" + out + err);
}

Strings Ran::column(const std::string& field) const {
  Strings values;
  for (const Record& record : records())
    values.push_back(record.at(field).is_string() ? record.at(field).get<std::string>()
                                                  : to_text(record.at(field)));
  return values;
}

Ran RunnerTest::run(const std::string& arguments, const fs::path& program) const {
  const Strings words = shell_words(arguments);
  const auto first = std::ranges::find_if(
      words, [](const std::string& word) { return word.starts_with('-') || !contains(word, "="); });
  Strings command{
      "env",          "-u",
      "DEVICE",       "-u",
      "SLURM_JOB_ID", "-u",
      "SLURM_JOBID",  "GEMMLAB_CACHE_DIR=" + (fs::path(GEMMLAB_BUILD) / "test-cache").string()};
  command.insert(command.end(), words.begin(), first);
  command.push_back(program.string());
  command.insert(command.end(), first, words.end());
  return {run_program(command, scratch_.path())};
}

Ran RunnerTest::repeat(const Record& failure, const std::string& more_flags) const {
  const auto command = failure.at("repeat").get<std::string>();
  return run(command.substr(command.find(" check ")) + " " + more_flags);
}

void RunnerTest::write(const std::string& name, const std::string& content) const {
  fs::create_directories(path(name).parent_path());
  replace_file(path(name), content);
}

void RunnerTest::copy_project_to(const std::string& folder) const {
  fs::create_directories(path(folder));
  for (const char* part : {"CMakeLists.txt", "Makefile", "blas", "cmake", "core", "runner",
                           "variants", "examples", "configs", "python", "scripts"}) {
    fs::copy(kProject / part, path(folder) / part, fs::copy_options::recursive);
  }
  // Other kernels would only make the second build longer.
  const Strings kept{"matmul_naive", "matmul_fast", "host_simd", "vendor_openblas", "vendor_xsmm"};
  for (const fs::path& file : fs::recursive_directory_iterator(kProject / "variants")) {
    if (file.extension() != ".hpp" && fs::is_regular_file(file) &&
        !contains(kept, file.stem().string()))
      fs::remove(path(folder) / fs::relative(file, kProject));
  }
}

bool RunnerTest::has_backend(const std::string& backend) {
  return fs::exists(fs::path(GEMMLAB_BUILD) / "lib" / "gemmlab" / (backend + ".so"));
}

bool RunnerTest::has_device(const std::string& device) const {
  if (device == "cpu") return has_backend(device);
  const std::string listed = joined(run("devices --format jsonl").column("device"));
  return device == "gpu" ? contains(listed, "hip:") || contains(listed, "cuda:")
                         : contains(listed, device + ":");
}

void CpuTest::expect_refusals(const std::map<std::string, std::string>& causes) const {
  for (const auto& [arguments, cause] : causes) {
    const Ran ran = on_cpu(arguments);
    EXPECT_EQ(ran.exit_code, 2) << arguments;
    EXPECT_THAT(ran.err, HasSubstr(cause)) << arguments;
    // A file that cannot be used has a record that says so. Nothing else has one.
    EXPECT_THAT(ran.column("status"), testing::Each("failed")) << arguments;
  }
}

}  // namespace gemmlab
