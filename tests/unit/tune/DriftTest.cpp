#include "app/model/tune/Drift.h"

#include <gtest/gtest.h>

namespace texel {
namespace {

TEST(Drift, ASlowStretchDoesNotChangeTheOrder) {
  Drift drift;
  Timing leader{1}, runnerUp{1.5};
  // Three times slower, the leader takes 3 and a better newcomer 2.4.
  EXPECT_TRUE(drift.slowStretch(leader, {3}));
  scale(runnerUp, drift.advance(leader, {3}));
  EXPECT_DOUBLE_EQ(runnerUp.median, 4.5);

  Timing newcomer{2.4};
  EXPECT_TRUE(drift.slowStretch(newcomer, {2.4})) << "the stretch goes on";
  EXPECT_FALSE(drift.slowStretch(newcomer, {0.8}));
  scale(runnerUp, drift.advance(newcomer, {0.8}));
  EXPECT_DOUBLE_EQ(runnerUp.median, 1.5);
}

TEST(Drift, NoiseScalesNothing) { EXPECT_EQ(Drift().advance({1}, {1.02}), 1); }

} // namespace
} // namespace texel
