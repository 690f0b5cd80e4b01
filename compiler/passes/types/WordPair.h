// 64-bit integer arithmetic on pairs of 32-bit words, lane by lane and without loops.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel {

struct WordPair {
  Term low;
  Term high;
};

WordPair operator+(WordPair a, WordPair b);
WordPair operator-(WordPair a, WordPair b);
WordPair operator*(WordPair a, WordPair b);
/// Unsigned.
WordPair operator/(WordPair a, WordPair b);
WordPair operator%(WordPair a, WordPair b);
WordPair divideSigned(WordPair a, WordPair b);
/// `count` is a word under 64.
WordPair operator<<(WordPair a, Term count);
WordPair shiftRight(WordPair a, Term count, Sign sign);

Term equal(WordPair a, WordPair b);
Term less(WordPair a, WordPair b, Sign sign);
WordPair select(Term condition, WordPair a, WordPair b);
WordPair negateIf(Term condition, WordPair a);

/// The nearest float.
Term toFloat(WordPair a, Type scalar, Sign sign);
/// Rounds towards zero, for either sign.
WordPair fromFloat(Term x);

} // namespace texel
