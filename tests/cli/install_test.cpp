// The installed tree, the package, and other projects' modules.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Installing : public CpuTest {
 protected:
  void succeed(const std::string& arguments, const fs::path& program = GEMMLAB_CMAKE) const {
    const Ran ran = run("MAKEFLAGS= " + arguments, program);
    ASSERT_EQ(ran.exit_code, 0) << arguments << "\n" << ran.out << ran.err;
  }

  void expect_a_variant_is_one_file(const fs::path& runner, const fs::path& sources) const {
    EXPECT_THAT(run("list", runner).out, Not(HasSubstr("my_matmul")));
    fs::copy(kProject / "examples/variant_template.hip", sources / "variants/gemm/my_matmul.hip");
    succeed("--build mine --parallel 2");
    EXPECT_THAT(run("--device cpu --variant 'my_*' --n 20 --format jsonl", runner).column("status"),
                ElementsAre("pass"));
  }

  void expect_openblas_stands_in_for_libxsmm(const fs::path& runner) const {
    const Ran doctor = run("doctor", runner);
    EXPECT_THAT(doctor.out, Not(HasSubstr("LIBXSMM")));
    const bool has_openblas = !contains(doctor.out, "OpenBLAS was not found");
    for (const std::string problem : {"stack", "transpose"}) {
      const Ran ran =
          run("check --device cpu --variant vendor --format jsonl --problem " + problem, runner);
      EXPECT_THAT(ran.column("status"), AllAre(has_openblas ? "pass" : "skipped"));
    }
  }

  // Through CMake and through pkg-config.
  void expect_library_serves_c(const fs::path& prefix) const {
    write("c/main.c", R"(#include <gemmlab_blas.h>
int main(void) {
  double a = 6, b = 7, c = 0;
  return gemmlab_dgemm('N', 'N', 1, 1, 1, 1, &a, 1, &b, 1, 0, &c, 1, 0) != 0 || c != 42;
})");
    write("c/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(user C)
find_package(gemmlab REQUIRED)
add_executable(found main.c)
target_link_libraries(found gemmlab::blas)
)");
    succeed("-S c -B c " + shell_line({"-DCMAKE_PREFIX_PATH=" + prefix.string()}));
    succeed("--build c");
    succeed("GEMMLAB_BLAS_BACKEND=cpu", path("c/found"));
    if (!find_program("pkg-config")) return;
    fs::create_directory_symlink(prefix, path("plain"));  // a shell would split the other name
    succeed(
        "PKG_CONFIG_PATH=plain/lib/pkgconfig -c 'cc c/main.c $(pkg-config --cflags --libs "
        "gemmlab)'",
        "sh");
    succeed("GEMMLAB_BLAS_BACKEND=cpu", path("a.out"));
  }

  void expect_plugin_runs(const fs::path& runner, const std::string& plugin) const {
    EXPECT_EQ(run("--device cpu --n 9 --format jsonl --plugin " + plugin, runner)
                  .record_of("my_matmul")["status"],
              "pass");
  }
};

TEST_F(Installing, AVariantsHashCoversTheVariantsThatItNames) {
  write("variants/gemm/chooser.hip", "launch_of(\"chosen\");");
  write("listing.txt",
        "gemm/chooser.hip|chooser||\ngemm/chosen.hip|chosen||\ngemm/other.hip|other||\n");
  const auto line_with = [&](const std::string& chosen, const std::string& other) {
    write("variants/gemm/chosen.hip", chosen);
    write("variants/gemm/other.hip", other);
    succeed(
        shell_line({"-DROOT=" + path(".").string(), "-DLISTING=listing.txt",
                    "-DOUTPUT=manifest.cpp", std::string("-DSOURCE_FACTS=") + GEMMLAB_SOURCE_FACTS,
                    "-P", kProject / "cmake/WriteManifest.cmake"}));
    const std::string manifest = read_file(path("manifest.cpp"));
    return split(manifest.substr(manifest.find("gemm/chooser.hip")), '\n').front();
  };
  EXPECT_EQ(line_with("1", "1"), line_with("1", "2"));
  EXPECT_NE(line_with("1", "1"), line_with("2", "1"));
}

TEST_F(Installing, ADownloadIsCheckedAndUnpacked) {
  write("library-1.0/include/marker.h", "");
  succeed("-E tar czf library.tar.gz library-1.0");
  const std::string sum = run("-E sha256sum library.tar.gz", GEMMLAB_CMAKE).out.substr(0, 64);
  const auto fetch = [&](const std::string& expected) {
    return run(shell_line({"MAKEFLAGS=", "-DURL=file://" + path("library.tar.gz").string(),
                           "-DSHA256=" + expected, "-DFOLDER=" + path(expected).string(), "-P",
                           kProject / "cmake/Fetch.cmake"}),
               GEMMLAB_CMAKE)
                   .exit_code == 0 &&
           fs::exists(path(expected) / "source/include/marker.h");
  };
  EXPECT_TRUE(fetch(sum));
  EXPECT_FALSE(fetch(std::string(64, '0')));
}

TEST_F(Installing, ThePackageMovesAndServesFindPackage) {
  succeed("--config " + shell_line({GEMMLAB_BUILD "/CPackConfig.cmake"}) +
              " -B . -D CPACK_PACKAGE_FILE_NAME=package",
          fs::path(GEMMLAB_CMAKE).replace_filename("cpack"));
  succeed("-E tar xf package.tar.gz");
  fs::rename(path("package"), path("it's moved"));
  succeed("-S \"it's moved/share/gemmlab/examples/plugin\" -B mine " +
          shell_line({"-DCMAKE_PREFIX_PATH=" + path("it's moved").string()}));
  succeed("--build mine");
  expect_plugin_runs(path("it's moved/bin/runner"), "mine/my_kernels.so");
  expect_library_serves_c(path("it's moved"));
  for (const char* file :
       {"man/man1/runner.1", "bash-completion/completions/runner", "zsh/site-functions/_gemmlab"})
    EXPECT_THAT(read_file(path("it's moved/share") / file), HasSubstr("sustained"));
}

// All that needs a second build is in this one test, since that build takes minutes.
TEST_F(Installing, AFetchedBuildTakesAPluginAndANewVariantAndOutlivesTheCheckout) {
  if (!find_program("git") || fs::exists(fs::path(GEMMLAB_BUILD) / "libraries"))
    GTEST_SKIP() << "this needs git, and the libraries installed";
  copy_project_to("checkout");
  for (const char* step :
       {"init --quiet --initial-branch main", "add .",
        "-c user.name=test -c user.email=test@example.invalid commit --quiet --message all"}) {
    succeed(std::string("-C checkout ") + step, "git");
  }
  // Clang needs half the time of g++ for an unoptimised build.
  succeed(std::string(find_program("clang++-19") ? "CXX=clang++-19 " : "") +
          "-S checkout/examples/plugin -B mine -DGEMMLAB_BACKENDS=cpu -DCMAKE_BUILD_TYPE=None "
          "-DGEMMLAB_XSMM=OFF " +
          shell_line({"-DGEMMLAB_REPOSITORY=file://" + path("checkout").string()}));
  succeed("--build mine --parallel 2");
  const fs::path runner = path("mine/_deps/gemmlab-build/bin/runner");
  expect_plugin_runs(runner, "mine/my_kernels.so");
  expect_a_variant_is_one_file(runner, path("mine/_deps/gemmlab-src"));
  expect_openblas_stands_in_for_libxsmm(runner);

  succeed("--install mine --prefix first");
  fs::rename(path("first"), path("tree"));
  for (const char* folder : {"checkout", "mine"}) fs::remove_all(path(folder));
  succeed("--config tree/share/gemmlab/configs/mi300.yaml --n 16 --variant matmul_naive",
          path("tree/bin/runner"));
  succeed(
      "--device cpu --n 16 --cache-dir cache --kernel "
      "tree/share/gemmlab/examples/plain_kernels.hip",
      path("tree/bin/runner"));
}

TEST_F(Installing, AModuleOfAnotherInterfaceIsRefused) {
  write(
      "old.cpp",
      R"(extern "C" const int* gemmlab_module() { static const int version = 999; return &version; })");
  succeed("-shared -fPIC old.cpp -o old.so", "c++");
  const Ran ran = on_cpu("--plugin old.so");
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, HasSubstr("built for module interface 999"));
}

}  // namespace
}  // namespace gemmlab
