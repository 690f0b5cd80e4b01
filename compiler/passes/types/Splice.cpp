#include "compiler/passes/types/Splice.h"

namespace texel {

Terms splice(ArrayRef<Term> scalars, Type scalar) {
  int64_t from = scalars[0].width();
  int64_t to = scalar.getIntOrFloatBitWidth();
  Type integer = scalars[0].formula().getIntegerType(to);
  Terms bits = llvm::map_to_vector<4>(scalars, bitsOf);
  Terms results;
  for (int64_t low = 0; low < from * std::ssize(bits); low += to) {
    Term whole;
    for (int64_t piece = low / from; piece * from < low + to; ++piece) {
      int64_t position = (piece * from) - low;
      Term moved = position < 0 ? convert(bits[piece] >> -position, integer, Sign::Unsigned)
                                : convert(bits[piece], integer, Sign::Unsigned) << position;
      whole = whole ? whole | moved : moved;
    }
    results.push_back(fromBits(whole, scalar));
  }
  return results;
}

} // namespace texel
