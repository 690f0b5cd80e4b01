#include "compiler/reference/machine/Latitude.h"

#include "compiler/reference/Reference.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace texel::reference {
namespace {

/// At least one ULP of an f32.
double ulps(double count, double value) { return count * 0x1p-23 * std::abs(value); }

/// Past pi there is no bound. This allows for an angle that is reduced in f32, as GPUs do it.
double sineError(double angle) { return 0x1p-11 + (std::abs(angle) > std::numbers::pi ? ulps(4, angle) : 0); }

double logError(double x, double result) { return x >= 0.5 && x <= 2 ? 0x1p-21 : ulps(3, result); }

double sineBound(double x, double /*b*/, double /*result*/) { return sineError(x); }
double tangentBound(double x, double /*b*/, double result) {
  return sineError(x) * (1 + std::abs(result)) / std::abs(std::cos(x));
}

/// From "Precision and Operation of SPIR-V Instructions" in the Vulkan specification.
constexpr std::pair<std::string_view, ErrorBound> kBounds[] = {
    {"divf", [](double, double, double result) { return ulps(2.5, result); }},
    {"rsqrt", [](double, double, double result) { return ulps(2, result); }},
    {"sqrt", [](double, double, double result) { return ulps(4.5, result); }},
    // It may round the product too.
    {"fma", [](double a, double b, double) { return ulps(0.5, a * b); }},
    {"exp", [](double x, double, double result) { return ulps(3 + (2 * std::abs(x)), result); }},
    {"exp2", [](double x, double, double result) { return ulps(3 + (2 * std::abs(x)), result); }},
    {"log", [](double x, double, double result) { return logError(x, result); }},
    {"log2", [](double x, double, double result) { return logError(x, result); }},
    {"log10", [](double x, double, double result) { return logError(x, result); }},
    {"powf",
     [](double x, double y, double result) {
       double power = std::log2(std::abs(x));
       return ulps(3 + (3 * std::abs(y * power)), result) +
              std::abs(result * y * logError(std::abs(x), power));
     }},
    {"sin", sineBound},
    {"cos", sineBound},
    {"tan", tangentBound},
};

/// Whether the order of such steps can show in their result.
bool dependsOnOrder(const Instruction &op, std::span<const Datum> data) {
  static const LaneFunction kAdd = laneFunction("addf");
  static const LaneFunction kSubtract = laneFunction("subf");
  static const LaneFunction kMultiply = laneFunction("mulf");
  if (op.function != kAdd && op.function != kSubtract && op.function != kMultiply)
    return op.bound != nullptr;
  auto valueOf = [&](Register value) { return floatValue(data[value].lanes[0], op.rule.to); };
  double a = valueOf(op.a);
  double b = op.function == kSubtract ? -valueOf(op.b) : valueOf(op.b);
  double result = valueOf(op.result);
  if (!std::isfinite(result))
    return false;
  return op.function == kMultiply ? std::fma(a, b, -result) != 0 : result - a != b || result - b != a;
}

} // namespace

Latitude::Latitude(Code &code, uint32_t lean, bool relaxed)
    : code_(code), lean_(lean == kSourceOrder ? 0 : lean) {
  if (lean != kSourceOrder)
    sums_.emplace(code, relaxed);
  std::map<LaneFunction, ErrorBound> bounds;
  for (auto [name, bound] : kBounds)
    bounds[laneFunction(name)] = bound;
  for (Routine &routine : code.routines)
    for (Instruction &op : routine.instructions)
      // The functions of f64 are Texel's own formulas.
      if (op.opcode == Opcode::Lanes && op.rule.to.bits < 64 && bounds.contains(op.function))
        op.bound = bounds[op.function];
}

int Latitude::direction(uint32_t choice) const {
  return lean_ == 0 ? 0 : ((lean_ - 1) >> (choice % 2) & 1U) != 0 ? 1 : -1;
}

void Latitude::afterFunction(const Instruction &op, std::span<Datum> data) {
  bool takesAngle = op.bound == sineBound || op.bound == tangentBound;
  if (!takesAngle && lean_ == 0)
    return;
  for (unsigned lane = 0; lane < op.rule.to.lanes; ++lane) {
    auto valueOf = [&](Register value) { return floatValue(data[value].lanes[lane], op.rule.to); };
    double x = valueOf(op.a);
    if (takesAngle && std::abs(x) > std::numbers::pi_v<float> && std::isfinite(x))
      widestAngles_[op.site] = std::max(widestAngles_[op.site], std::abs(x));
    double result = valueOf(op.result);
    if (double error = lean_ == 0 ? 0 : op.bound(x, valueOf(op.b), result); error > 0 && std::isfinite(error))
      data[op.result].lanes[lane] = floatBits(result + (direction(op.result) * error), op.rule.to);
  }
}

Datum Latitude::atomicResult(const Instruction &store, std::span<const Datum> data, const Memory &memory,
                             Place place, const Party &party, Dim3 invocation) {
  static const LaneFunction kAssign = laneFunction("assign");
  // An atomic is a load, some steps and this store.
  bool rounds = false;
  const Instruction *step = &store - 1;
  for (; step->opcode != Opcode::Load || step->rule.mode != 1; --step)
    rounds |= step->opcode == Opcode::Lanes && dependsOnOrder(*step, data);
  uint64_t old = data[step->result].lanes[0];
  Datum result = data[store.b];

  Meeting &meeting = meetings_[{&memory, place.element}];
  if (meeting.terms == 0 || meeting.party != party)
    meeting = {party, invocation, false, floatValue(old, memory.element) != 0 ? 1U : 0};
  meeting.contended |= meeting.first != invocation;
  ++meeting.terms;
  bool replaces = (&store - 1)->function == kAssign && result.lanes[0] != old;
  // Two terms give the same in either order.
  if (!meeting.contended || !(replaces || (rounds && meeting.terms > 2)))
    return result;
  if (!orderedAtomics_.contains(store.site))
    orderedAtomics_[store.site] = memory.describe(place);
  if (double value = floatValue(result.lanes[0], memory.element); rounds && value != 0)
    result.lanes[0] += value > 0 ? direction(0) : -direction(0);
  return result;
}

std::vector<Diagnostic> Latitude::notes() const {
  std::vector<Diagnostic> notes;
  auto add = [&](uint32_t site, const std::string &message) {
    if (std::ranges::count(notes, code_.sites[site].location, &Diagnostic::location) == 0)
      notes.push_back({Severity::Note, code_.sites[site].location, message});
  };
  for (auto [site, angle] : widestAngles_)
    add(site, cat("this takes angles up to ", static_cast<float>(angle),
                  ", and Vulkan bounds the error of sines and cosines only within [-pi, pi], so devices may "
                  "differ; "
                  "reduce the angle first"));
  for (const auto &[site, element] : orderedAtomics_)
    add(site, cat("with these inputs the order decides the result in ", element,
                  ", so the check allows for the rounding of each atomic; a sum of integers would be exact"));
  return notes;
}

} // namespace texel::reference
