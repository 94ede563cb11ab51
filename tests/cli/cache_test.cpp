// The cache of users' compiled kernels.
#include <future>

#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

using KernelCache = CpuTest;

TEST_F(KernelCache, FollowsTheSourceAndItsHeaders) {
  write("k.hip", "#include \"sub/offset.h\"\n" + plain_kernel("mine", "kOffset"));
  write("sub/offset.h", "constexpr int kOffset = 0;\n");
  const std::string arguments = "--kernel k.hip --n 8 --cache-dir cache";
  EXPECT_THAT(on_cpu(arguments + " --compile-only").err, HasSubstr("compiling"));
  const Ran cached = on_cpu(arguments);
  EXPECT_THAT(cached.err, Not(HasSubstr("compiling")));
  EXPECT_EQ(cached.record_of("mine")["status"], "pass");

  write("sub/offset.h", "constexpr int kOffset = 1;\n");
  const Record changed = on_cpu(arguments).record_of("mine");
  EXPECT_EQ(changed["status"], "wrong");
  EXPECT_NE(changed["provenance"]["code_hash"],
            cached.record_of("mine")["provenance"]["code_hash"]);
}

TEST_F(KernelCache, FollowsTheObjectsAndLibrariesThatAreLinked) {
  write("f.c", "#include <stdint.h>\nint offset(void);\n" +
                   host_function("mine", kHostProduct, "C[0] += offset()"));
  std::set<std::string> hashes;
  for (const std::string offset : {"0", "1"}) {
    write("h.c", "int offset(void) { return " + offset + "; }");
    ASSERT_EQ(
        run("-c 'cc -fPIC -c h.c && ar rcs libh.a h.o && ar rcsT thin.a h.o'", "sh").exit_code, 0);
    for (const std::string flags : {"h.o", "libh.a", "thin.a", "'-L. -lh'"}) {
      const Record record =
          on_cpu("--kernel f.c --n 4 --cache-dir cache --cflags=" + flags).record_of("mine");
      EXPECT_EQ(record["status"], offset == "0" ? "pass" : "wrong") << flags;
      EXPECT_TRUE(hashes.insert(record["provenance"]["code_hash"]).second) << flags;
    }
  }
}

TEST_F(KernelCache, FollowsWhatTheCompilerWouldReadAndMendsItself) {
  write("f.c", "#include <offset.h>\n" + host_function("mine", kHostProduct, "C[0] += OFFSET"));
  const auto status = [&](const std::string& variables) {
    return on_cpu(variables + " --kernel f.c -I first --n 4 --cache-dir cache")
        .record_of("mine")["status"];
  };
  fs::create_directory(path("first"));
  write("right/offset.h", "#define OFFSET 0\n");
  write("wrong/offset.h", "#define OFFSET 1\n");
  for (const std::string variable : {"CPATH=", "C_INCLUDE_PATH="}) {
    EXPECT_EQ(status(variable + "right"), "pass");
    EXPECT_EQ(status(variable + "wrong"), "wrong");
  }
  write("wrong/offset.h", "#define OFFSET 0\n");
  EXPECT_EQ(status("C_INCLUDE_PATH=wrong"), "pass");
  write("first/offset.h", "#define OFFSET 1\n");
  EXPECT_EQ(status("C_INCLUDE_PATH=wrong"), "wrong");
  for (const char* extension : {".so", ".headers"}) {
    for (const fs::path& entry : fs::directory_iterator(path("cache"))) {
      if (entry.extension() == extension) fs::resize_file(entry, fs::file_size(entry) / 2);
    }
    EXPECT_EQ(status("C_INCLUDE_PATH=wrong"), "wrong");
  }
}

TEST_F(KernelCache, ConcurrentJobsShareIt) {
  write("k.hip", plain_kernel("mine"));
  const auto job = [&] { return on_cpu("--kernel k.hip --n 8 --cache-dir cache"); };
  auto other = std::async(std::launch::async, job);
  EXPECT_EQ(job().exit_code, 0);
  EXPECT_EQ(other.get().exit_code, 0);
  // The preprocessed text and the module, each with its list of headers.
  EXPECT_EQ(std::distance(fs::directory_iterator(path("cache")), {}), 4);
}

TEST_F(KernelCache, AFileCompilesOnce) {
  write("h.h",
        "#define MAKE(name) " + replaced(plain_kernel("name"), "\n", "\\\n") + "\nMAKE(third)\n");
  write("k.hip", "#include \"h.h\"\n// gemmlab: block=8\n" + plain_kernel("first") +
                     plain_kernel("second") + "int main() { cublasSgemm(); }\n");
  const Ran ran = on_cpu("--kernel k.hip --n 8 --block 4,8 --cache-dir cache --no-vendor -v");
  EXPECT_EQ(ran.column("status"), Strings(6, "pass"));
  EXPECT_EQ(std::ranges::count_if(
                split(ran.err, '\n'),
                [](const std::string& line) { return contains(line, " -o module.so"); }),
            1);
}

}  // namespace
}  // namespace gemmlab
