#include "app/model/machine/Gpus.h"

#include "compiler/core/support/Text.h"

#include <utility>

namespace texel {

std::span<const GpuInfo> knownGpus() {
  static constexpr GpuInfo kGpus[] = {
      {"gfx1100", "RDNA 3", "RX 7900"},    {"gfx1101", "RDNA 3", "RX 7800"},
      {"gfx1102", "RDNA 3", "RX 7600"},    {"gfx1103_r1", "RDNA 3", "Radeon 780M"},
      {"navi21", "RDNA 2", "RX 6800"},     {"navi22", "RDNA 2", "RX 6700"},
      {"navi23", "RDNA 2", "RX 6600"},     {"navi24", "RDNA 2", "RX 6500"},
      {"vangogh", "RDNA 2", "Steam Deck"}, {"rembrandt", "RDNA 2", "Radeon 680M"},
      {"navi10", "RDNA", "RX 5700"},       {"navi12", "RDNA", "Pro 5600M"},
      {"navi14", "RDNA", "RX 5500"},       {"vega10", "GCN 5", "RX Vega 64"},
      {"vega20", "GCN 5", "Radeon VII"},   {"raven", "GCN 5", "Ryzen 2400G"},
      {"renoir", "GCN 5", "Ryzen 4800U"},  {"polaris10", "GCN 4", "RX 580"},
      {"polaris11", "GCN 4", "RX 560"},    {"polaris12", "GCN 4", "RX 550"},
      {"fiji", "GCN 3", "R9 Fury"},        {"tonga", "GCN 3", "R9 380"}};
  return kGpus;
}

std::string describeKnownGpus() {
  std::string text;
  std::string_view generation;
  for (const GpuInfo &gpu : knownGpus())
    text +=
        cat(std::exchange(generation, gpu.generation) == gpu.generation ? ", "
                                                                        : cat("\n  ", gpu.generation, ": "),
            gpu.name, " (", gpu.product, ")");
  return text;
}

} // namespace texel
