// The turns make batches, which are numbered by digits, one for each loop. A sharer takes every Nth batch. It
// steps by adding digits with carries, which needs no division, and no word that could count all the turns.
#include "compiler/host/reductions/Turns.h"

#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

/// A sum that takes many more batches than this is gathered in runs of so many, which keeps its error small.
constexpr uint32_t kRun = 128;

class Dealer {
public:
  Dealer(Formula &emit, const Turns &turns, const Sharer &sharer, const Combiner &combiner)
      : emit_(emit), turns_(turns), combiner_(combiner), depth_(turns.trips.size()) {
    // One loop's batches go to whole parts, whose lanes take neighbouring turns of each.
    bool isLine = depth_ == 1;
    batched_ = isLine ? 0 : depth_ - 2;
    gap_ = isLine ? sharer.lanes : 1;
    skip_ = isLine ? sharer.lane : emit.word(0);

    Term empty = emit(emit.boolean(false));
    for (Term trips : turns.trips) {
      empty = empty | equal(trips, 0);
      radices_.push_back(select(equal(trips, 0), 1, trips));
    }
    radices_[batched_] = ((radices_[batched_] - 1) / (turns.batch * gap_)) + 1;
    radices_[0] = named(select(empty, 0, radices_[0]), "batches");
    first_ = digitsOf(isLine ? sharer.part : (sharer.part * sharer.lanes) + sharer.lane);
    stride_ = digitsOf(emit.word(int64_t{sharer.parts} * (isLine ? 1 : sharer.lanes)));
    isLong_ = combiner.rounds() && turns.expected / sharer.parts / sharer.lanes / turns.batch > 2 * kRun;
  }

  Terms run() {
    auto takeOne = [&](ArrayRef<Term> now) {
      Terms more = takeBatch(now);
      return stateOf(next(now), combiner_.join(partialOf(now), more));
    };
    auto takeRun = [&](ArrayRef<Term> now) {
      Terms run = stateOf(now, combiner_.identity(emit_));
      run.push_back(emit_.word(0));
      run = emit_.loop(
          run, [&](ArrayRef<Term> at) { return goesOn(at) & (at.back() < kRun); },
          [&](ArrayRef<Term> at) {
            Terms after = takeOne(at);
            after.push_back(named(at.back(), "taken") + 1);
            return after;
          });
      return stateOf(run, combiner_.join(partialOf(now), partialOf(run)));
    };
    return partialOf(emit_.loop(
        stateOf(first_, combiner_.identity(emit_)), [&](ArrayRef<Term> now) { return goesOn(now); },
        [&](ArrayRef<Term> now) { return isLong_ ? takeRun(now) : takeOne(now); }));
  }

private:
  /// The first digit has no bound.
  Terms digitsOf(Term number) const {
    Terms digits(depth_);
    for (size_t place = depth_ - 1; place > 0; --place) {
      digits[place] = number % radices_[place];
      number = number / radices_[place];
    }
    digits[0] = number;
    return digits;
  }

  /// A loop's state is a batch's digits, and then the partial result.
  Terms stateOf(ArrayRef<Term> digits, ArrayRef<Term> partial) const {
    Terms state(digits.take_front(depth_));
    llvm::append_range(state, partial);
    return state;
  }
  Terms partialOf(ArrayRef<Term> state) const { return Terms(state.slice(depth_, combiner_.types().size())); }

  Term goesOn(ArrayRef<Term> state) const {
    for (auto [place, value] : llvm::enumerate(state.take_front(depth_ + combiner_.types().size())))
      nameValue(value, place >= depth_ ? "partial" : place == batched_ ? "batch" : "turn");
    return below(state[0], radices_[0]);
  }

  Terms next(ArrayRef<Term> state) const {
    Terms digits(state.take_front(depth_));
    Term carry = emit_.word(0);
    for (size_t place = depth_ - 1; place > 0; --place) {
      Term digit = digits[place] + carry;
      Term room = radices_[place] - stride_[place];
      Term fits = named(below(digit, room), "fits");
      digits[place] = select(fits, digit + stride_[place], digit - room);
      carry = select(fits, emit_.word(0), 1);
    }
    Term step = stride_[0] + carry;
    // Only a digit that counts single turns comes near enough to the end of its word to pass it.
    bool mayWrap = batched_ != 0 || turns_.batch * gap_ == 1;
    digits[0] = digits[0] + (mayWrap ? emit_(emit_.minU(step, radices_[0] - digits[0])) : step);
    return digits;
  }

  Terms takeBatch(ArrayRef<Term> state) const {
    uint32_t span = turns_.batch * gap_;
    Terms turn(state.take_front(depth_));
    Term start = named(turn[batched_] * span, "start");
    Term length = named(emit_(emit_.minU(turns_.trips[batched_] - start, emit_.i32(span))), "length");
    Term first = named(start + skip_, "first");
    auto takeAt = [&](Term offset, ArrayRef<Term> partial) {
      turn[batched_] = first + offset;
      return turns_.take(turn, partial);
    };
    Terms none = combiner_.identity(emit_);
    Term isWhole = named(below(skip_ + (span - gap_), length), "is_whole");
    Terms partial = emit_.when(
        isWhole,
        [&] {
          Terms sofar = none;
          for (uint32_t offset = 0; offset < span; offset += gap_)
            sofar = takeAt(emit_.word(offset), sofar);
          return sofar;
        },
        none);
    if (turns_.batch == 1)
      return partial;
    // The last batch may be short.
    partial.push_back(select(isWhole, emit_.word(span), 0));
    partial = emit_.loop(
        partial, [&](ArrayRef<Term> now) { return below(skip_ + named(now.back(), "offset"), length); },
        [&](ArrayRef<Term> now) {
          Terms after = takeAt(now.back(), now.drop_back());
          after.push_back(now.back() + gap_);
          return after;
        });
    partial.pop_back();
    return partial;
  }

  Formula &emit_;
  const Turns &turns_;
  const Combiner &combiner_;
  size_t depth_;
  /// A batch's turns lie `gap_` apart in this loop, from `skip_` on. Of several loops it is the last but one,
  /// so that an image is read in blocks.
  size_t batched_;
  uint32_t gap_;
  Term skip_;
  Terms radices_;
  Terms first_;
  Terms stride_;
  bool isLong_;
};

} // namespace

Terms takeShare(Formula &emit, const Turns &turns, const Sharer &sharer, const Combiner &combiner) {
  return Dealer(emit, turns, sharer, combiner).run();
}

} // namespace texel
