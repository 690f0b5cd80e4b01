#include "compiler/emit/Emit.h"

#include <gmock/gmock.h>

namespace texel {
namespace {

TEST(Optimizer, SaysWhyItFailed) {
  // A header, and an instruction of one word whose opcode the specification does not have.
  Words module = {0x07230203, 0x00010000, 0, 1, 0, 0x0001FFF0};
  EXPECT_THAT([&] { optimizeModule(module, OptLevel::Speed, {1, 1}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("Invalid opcode")));
}

} // namespace
} // namespace texel
