#include "app/model/variant/Variant.h"
#include "compiler/target/Targets.h"

#include <csignal>
#include <gmock/gmock.h>
#include <thread>

namespace texel {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const Source kEndless = {"endless.mlir", R"(
func.func @endless(%out: memref<1xi32>) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %seven = arith.constant 7 : i32
  %last = scf.while (%n = %zero) : (i32) -> i32 {
    %go = arith.cmpi ne, %n, %seven : i32
    scf.condition(%go) %n : i32
  } do {
  ^step(%n: i32):
    %next = arith.addi %n, %two : i32
    scf.yield %next : i32
  }
  %x = gpu.global_id x
  memref.store %last, %out[%x] : memref<1xi32>
  return
})"};

class CompilerProcessTest : public testing::Test {
protected:
  void runEndless(double seconds) { compiler.runReference(request, seconds); }
  bool answers() { return compiler.describe(kEndless, {}).signature.name == "endless"; }

  /// Repeats `action` on another thread while the endless kernel runs.
  template <class Action> void runEndlessWith(Action action) {
    std::jthread other([&](const std::stop_token &stop) {
      while (!stop.stop_requested()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        action();
      }
    });
    runEndless(0);
  }

  CompilerProcess compiler;
  ReferenceRequest request{kEndless, {}, {}, prepare(compiler, {kEndless}, {}).inputs};
};

TEST_F(CompilerProcessTest, BadInputKeepsTheChild) {
  int child = compiler.processId();
  EXPECT_THROW(compiler.describe({"bad.mlir", "func.func @"}, {}), Error);
  compiler.cancel();
  EXPECT_TRUE(answers());
  EXPECT_EQ(compiler.processId(), child);
}

TEST_F(CompilerProcessTest, ALoweredFileCannotRun) {
  Variant lowered{{"lowered.mlir", "spirv.module Logical GLSL450 {}"}};
  EXPECT_THAT([&] { prepare(compiler, lowered, {}); }, ThrowsMessage<Error>(HasSubstr("no interface")));
}

TEST_F(CompilerProcessTest, AnEditRecompilesOnlyTheKernelThatItChanged) {
  auto filling = [](const std::string &name, int value) {
    return cat("func.func private @", name,
               "(%m: memref<4xi32>) {\n %x = gpu.global_id x\n %v = arith.constant ", value,
               " : i32\n memref.store %v, %m[%x] : memref<4xi32>\n return\n}\n");
  };
  auto reused = [&](const std::string &kernels) {
    Source source = {"two.mlir", kernels + R"(
      func.func @both(%a: memref<4xi32>, %b: memref<4xi32>) attributes {texel.pipeline} {
        func.call @first(%a) : (memref<4xi32>) -> ()
        func.call @second(%b) : (memref<4xi32>) -> ()
        return
      })"};
    Program program = compiler.compile({source, {}, targetNamed("desktop")});
    return std::pair(program.kernels.at(0).reused, program.kernels.at(1).reused);
  };
  EXPECT_EQ(reused(filling("first", 1) + filling("second", 2)), std::pair(false, false));
  EXPECT_EQ(reused(filling("first", 3) + "// Moved down.\n" + filling("second", 2)), std::pair(false, true));
}

TEST_F(CompilerProcessTest, TimeIsCapped) {
  EXPECT_THAT([&] { runEndless(0.1); }, ThrowsMessage<CompilerStopped>(HasSubstr("took over 0.1 s")));
  EXPECT_TRUE(answers());
}

TEST_F(CompilerProcessTest, MemoryIsCapped) {
  compiler.setCaps({20, uint64_t{1} << 20U});
  EXPECT_THAT([&] { runEndless(0); }, ThrowsMessage<CompilerStopped>(HasSubstr("needed over 1 MiB")));
  compiler.setCaps({});
  EXPECT_TRUE(answers());
}

TEST_F(CompilerProcessTest, AnotherThreadCancels) {
  EXPECT_THROW(runEndlessWith([&] { compiler.cancel(); }), Cancelled);
  EXPECT_TRUE(answers());
}

TEST_F(CompilerProcessTest, ACancelJustBeforeACallEndsIt) {
  std::atomic<bool> unwanted = true;
  CompilerProcess own(&unwanted);
  own.cancel();
  EXPECT_THROW(own.runReference(request, 0), Cancelled);
  unwanted = false;
  EXPECT_EQ(own.describe(kEndless, {}).signature.name, "endless");
}

TEST_F(CompilerProcessTest, ACrashIsALocatedDiagnostic) {
  try {
    runEndlessWith([&, child = compiler.processId()] {
      if (compiler.processId() == child)
        kill(child, SIGKILL);
    });
    FAIL() << "the endless kernel ended";
  } catch (const CompilerStopped &error) {
    EXPECT_THAT(render(error.diagnostics().front()),
                HasSubstr("endless.mlir:1:1: error: the reference crashed"));
  }
  EXPECT_TRUE(answers());
}

} // namespace
} // namespace texel
