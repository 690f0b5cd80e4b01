// The command line of an exported program: a small part of `texel run`'s.
#pragma once

#include "ArrayFiles.hpp"

#include <optional>

namespace texel_interface {

using Memrefs = std::vector<VulkanHost::Memref>;

class Example {
public:
  /// `parameters` is the header's struct `Parameters`; `run` runs one frame.
  Example(const std::vector<Argument> &arguments, void *parameters,
          std::function<void(VulkanHost &, const Memrefs &, const std::optional<Dim3> &)> run)
      : arguments_(arguments), passed_(arguments.size()), parameters_(static_cast<char *>(parameters)),
        run_(std::move(run)) {}

  /// For a program with results: `types` is the header's `kResults`, and each frame leaves them in `values`.
  Example &returning(const std::vector<Argument> &types, Memrefs &values) {
    arguments_.insert(arguments_.end(), types.begin(), types.end());
    results_ = &values;
    return *this;
  }

  /// Of two flags for one thing, the later wins. Returns the exit status.
  int main(const std::vector<const Kernel *> &kernels, const std::vector<std::string> &flags) try {
    if (std::count(flags.begin(), flags.end(), "--help") != 0) {
      std::puts(
          "flags: --in NAME=FILE.npy, --out NAME=FILE.npy, --set NAME=VALUE[,VALUE...], --size "
          "NAME=WxH[xD],\n"
          "       --grid XxY[xZ], --frames N, --device NAME\n"
          "The inputs given to texel export are the defaults. With no --out, each output goes to NAME.npy.");
      return 0;
    }
    for (size_t i = 0; i < flags.size(); i += 2)
      parse(flags[i], i + 1 < flags.size() ? flags[i + 1] : "");
    VulkanHost host(kernels, device_);
    Memrefs memrefs = runFrames(host);
    for (size_t i = 0; i < arguments_.size(); ++i) {
      std::string name = arguments_[i].name;
      std::replace(name.begin(), name.end(), '/', '_');
      if (!memrefs[i] || (outputs_.empty() ? !arguments_[i].written : outputs_.count(i) == 0))
        continue;
      std::string path = outputs_.empty() ? name + ".npy" : outputs_[i];
      saveNpy(path, *memrefs[i]);
      std::printf("wrote %s, computed on %s\n", path.c_str(), host.deviceName());
    }
    return 0;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }

private:
  static Shape parseSizes(const std::string &text) {
    std::istringstream sizes("(" + text);
    Shape shape = readShape(sizes);
    if (shape.empty() || !sizes.eof() || *std::min_element(shape.begin(), shape.end()) < 1)
      throw std::runtime_error("'" + text + "' is not a count, or a size such as 640x480");
    return {shape.rbegin(), shape.rend()};
  }

  size_t argumentOf(const std::string &flag, const std::string &assignment) const {
    std::string name = assignment.substr(0, assignment.find('='));
    for (bool byPosition : {false, true})
      for (size_t i = 0; i < (flag == "--out" ? arguments_.size() : passed_) && name != assignment; ++i)
        if (name == (byPosition ? "arg" + std::to_string(i) : arguments_[i].name) &&
            (arguments_[i].kind == Kind::Parameter) == (flag == "--set"))
          return i;
    throw std::runtime_error(flag + " " + assignment + " names no argument that it suits; see --help");
  }

  void parse(const std::string &flag, const std::string &text) {
    std::string value = text.substr(text.find('=') + 1);
    if (flag == "--in")
      inputs_[argumentOf(flag, text)] = value;
    else if (flag == "--out" && value.size() > 4 && value.substr(value.size() - 4) == ".npy")
      outputs_[argumentOf(flag, text)] = value;
    else if (flag == "--set")
      values_[argumentOf(flag, text)] = value;
    else if (flag == "--size")
      sizes_[argumentOf(flag, text)] = parseSizes(value);
    else if (flag == "--grid")
      grid_ = extentOf(parseSizes(text));
    else if (flag == "--frames")
      frames_ = parseSizes(text).back();
    else if (flag == "--device")
      device_ = text;
    else
      throw std::runtime_error("this program does not take " + flag + " " + text + "; see --help");
  }

  /// One value fills every lane.
  void setParameter(const Argument &parameter, const std::string &text) const {
    Element type = parameter.element;
    for (int64_t extent : parameter.shape)
      type.lanes *= static_cast<uint32_t>(extent);
    auto commas = static_cast<uint32_t>(std::count(text.begin(), text.end(), ','));
    std::istringstream lanes(text);
    std::string word;
    for (uint32_t lane = 0; lane < type.lanes; ++lane) {
      if (lane <= commas)
        std::getline(lanes, word, ',');
      word = word == "true" ? "1" : word == "false" ? "0" : word;
      char *end = nullptr;
      uint64_t bits = type.scalar == Scalar::Integer
                          ? storedInteger(type, std::strtoull(word.c_str(), &end, 10))
                          : bitsOf(type, std::strtod(word.c_str(), &end));
      if (word.empty() || *end != 0 || (commas != 0 && commas + 1 != type.lanes))
        throw std::runtime_error("'" + text + "' is not a value for '" + parameter.name + "'");
      std::memcpy(parameters_ + parameter.offset + (size_t{lane} * type.laneBytes()), &bits,
                  type.laneBytes());
    }
  }

  void setParameters(int64_t frame) const {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const Argument &argument = arguments_[i];
      char fed[32] = "0";
      double clock = static_cast<double>(frame) / (argument.feed == Feed::Time ? 60 : 1);
      if (argument.feed != Feed::Mouse)
        std::snprintf(fed, sizeof fed, "%.17g",
                      argument.element.scalar == Scalar::Integer ? std::nearbyint(clock) : clock);
      if (argument.specialized && values_.count(i) != 0)
        throw std::runtime_error(std::string("'") + argument.name +
                                 "' was compiled in; export again to change it");
      if (values_.count(i) != 0)
        setParameter(argument, values_.at(i));
      else if (argument.feed != Feed::None)
        setParameter(argument, fed);
      else if (argument.kind == Kind::Parameter && !argument.hasDefault)
        throw std::runtime_error(std::string("pass --set ") + argument.name + "=VALUE");
    }
  }

  /// A dynamic extent comes from --size, else from the first input that has rows, else it is 512.
  Shape shapeFor(size_t index, const Memrefs &loaded) const {
    const Argument &type = arguments_[index];
    Shape model = {512, 512};
    for (size_t rank = 1; rank <= std::min<size_t>(type.shape.size(), 2); ++rank)
      for (size_t i = loaded.size(); i-- > 0;)
        model = loaded[i] && loaded[i]->shape.size() >= rank ? loaded[i]->shape : model;
    if (type.cube && model.size() >= 2)
      model = {6, std::min(model.end()[-1], model.end()[-2]), std::min(model.end()[-1], model.end()[-2])};
    if (type.previousOf >= 0)
      model = loaded[type.previousOf] ? loaded[type.previousOf]->shape : shapeFor(type.previousOf, loaded);
    Shape given = sizes_.count(index) != 0 ? sizes_.at(index) : Shape{};
    Shape shape = type.shape;
    for (size_t back = 1; back <= shape.size(); ++back) {
      int64_t &extent = shape[shape.size() - back];
      if (back <= given.size())
        extent = given[given.size() - back];
      else if (extent == kDynamic)
        extent = back <= model.size() ? model[model.size() - back] : 1;
    }
    if (!fits(type, shape))
      throw std::runtime_error(std::string("--size does not fit '") + type.name + "'");
    return shape;
  }

  Memrefs runFrames(VulkanHost &host) const {
    Memrefs loaded(arguments_.size());
    for (const auto &[index, path] : inputs_)
      loaded[index] = loadMemref(host, arguments_[index], path);
    Memrefs last;
    for (int64_t frame = 0; frame < frames_; ++frame) {
      Memrefs memrefs(arguments_.size());
      for (size_t i = 0; i < passed_; ++i) {
        const Argument &type = arguments_[i];
        VulkanHost::Memref start = type.previousOf >= 0 && frame > 0 ? last[type.previousOf] : loaded[i];
        if (type.kind == Kind::Parameter)
          continue;
        if (!start && type.read && !type.written && type.previousOf < 0)
          throw std::runtime_error(std::string("pass --in ") + type.name + "=FILE.npy");
        Shape shape = start ? start->shape : shapeFor(i, loaded);
        memrefs[i] = host.allocate(type, shape, start ? start->levels : levelCount(type, shape));
        if (start)
          VulkanHost::copy(start, memrefs[i]);
      }
      setParameters(frame);
      run_(host, memrefs, grid_);
      for (size_t i = passed_; i < arguments_.size(); ++i)
        memrefs[i] = std::move(results_->at(i - passed_));
      last = memrefs;
    }
    return last;
  }

  /// Those passed, then the results.
  std::vector<Argument> arguments_;
  size_t passed_;
  Memrefs *results_ = nullptr;
  char *parameters_;
  std::function<void(VulkanHost &, const Memrefs &, const std::optional<Dim3> &)> run_;
  std::map<size_t, std::string> inputs_, outputs_, values_;
  std::map<size_t, Shape> sizes_;
  std::optional<Dim3> grid_;
  int64_t frames_ = 1;
  std::string device_;
};

} // namespace texel_interface
