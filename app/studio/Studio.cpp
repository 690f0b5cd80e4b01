// The main loop. It sleeps until there is input or finished work, and draws only frames that differ.
#include "app/studio/Studio.h"

#include "app/model/stored/Examples.h"
#include "app/studio/StateReport.h"
#include "app/studio/panels/Panels.h"
#include "compiler/core/support/Temporaries.h"

#include <csignal>
#include <cstdio>

namespace texel {
namespace {

/// Dear ImGui measures in one frame what it places in the next.
constexpr int kSettlingFrames = 3;
/// Typing that never pauses still gets a picture this often.
constexpr double kLongestLayoutSeconds = 0.03;
constexpr double kRetrySeconds = 0.01;

volatile std::sig_atomic_t terminated = 0;

/// The window's Display: on the computing device if that is a GPU that can draw to it, else on one of its
/// own. It passes over the devices that have `failed`.
std::unique_ptr<Display> openDisplay(const Window &window, const Device &compute, bool computeCanDraw,
                                     const std::string &selector, const std::set<uint32_t> &failed) {
  if (!selector.empty())
    return std::make_unique<Display>(window, Device({selector, true, Window::vulkanExtensions()}));
  bool shared = compute.info().kind != DeviceKind::Cpu || std::getenv("TEXEL_STUDIO_ONE_DEVICE") != nullptr;
  bool acceptsGpus = Window::acceptsGpus();
  auto suits = [&](const DeviceInfo &info) {
    return (acceptsGpus || info.kind == DeviceKind::Cpu) && !failed.contains(info.number);
  };
  std::vector<std::function<Device()>> candidates;
  if (shared && computeCanDraw && suits(compute.info()))
    candidates.emplace_back([&] { return compute; });
  for (const DeviceInfo &info : listDevices())
    if (suits(info))
      candidates.emplace_back(
          [number = info.number] { return Device({cat(number), true, Window::vulkanExtensions()}); });
  std::vector<Diagnostic> why = Error("no Vulkan device can draw to this display; install "
                                      "mesa-vulkan-drivers, or name one with --display-device")
                                    .diagnostics();
  for (const auto &candidate : candidates) {
    try {
      return std::make_unique<Display>(window, candidate());
    } catch (const Error &error) {
      why.push_back({Severity::Note, {}, error.diagnostics().front().message});
    }
  }
  throw Error(std::move(why));
}

/// A GPU with no outputs may lack the swapchain, and can still compute.
std::pair<Device, bool> openComputeDevice(const std::string &selector) {
  std::vector<std::string> extensions = Window::vulkanExtensions();
  try {
    return {Device({selector, true, extensions}), true};
  } catch (const Error &) {
    return {Device({selector, true}), false};
  }
}

class Studio {
public:
  Studio(const OpenedFile &first, bool wasAsked, StudioDevices devices, const Settings &settings)
      : devices_(std::move(devices)), window_({settings.windowWidth, settings.windowHeight}), gui_(window_),
        services_(openDevices()), work_(services_, settings, first, wasAsked), ui_{work_, window_} {}

  int run();

private:
  Services openDevices();
  void rebuildDevices(bool displayLost);
  void reopenDisplay(bool computeCanDraw);
  void failToDraw(const Error &error);
  bool isThemeCurrent() const;
  bool updateModel();
  void layOut();
  bool draw(bool exposed);
  void measureLatency(bool presented);
  double secondsToSleep() const;

  StudioDevices devices_;
  /// Those that could not show the first frame.
  std::set<uint32_t> failedDisplays_;
  Window window_;
  Gui gui_;
  std::unique_ptr<Display> display_;
  Services services_;
  StudioModel work_;
  Ui ui_;
  const ImDrawData *frame_ = nullptr;
  PixelSize size_;
  float scale_ = 0;
  bool light_ = false;
  /// Only `draw` uses the device, so that keys, and saving, still work when that fails.
  std::optional<Image> newAtlas_;
  bool retry_ = false;
  bool everLost_ = false;
  /// When a tooltip may be due.
  std::optional<Clock::time_point> pointerMoved_;
  LoopCounters counters_;
  std::optional<Clock::time_point> pressed_;
  Clock::time_point edited_;
  uint64_t revision_ = 0;
};

Services Studio::openDevices() {
  auto [compute, canDraw] = openComputeDevice(devices_.compute);
  display_ = openDisplay(window_, compute, canDraw, devices_.display, failedDisplays_);
  return {Mailbox(Window::wake), compute, display_->device()};
}

void Studio::rebuildDevices(bool displayLost) {
  everLost_ = true;
  displayLost = displayLost || services_.shareDevice();
  work_.forgetDevice(displayLost);
  auto [compute, canDraw] = openComputeDevice(devices_.compute);
  services_.compute = compute;
  if (displayLost)
    reopenDisplay(canDraw);
}

void Studio::reopenDisplay(bool computeCanDraw) {
  ui_.pictures = {};
  display_.reset();
  display_ = openDisplay(window_, services_.compute, computeCanDraw, devices_.display, failedDisplays_);
  services_.display = display_->device();
  scale_ = 0;
  retry_ = true;
}

bool Studio::updateModel() {
  uint64_t runs = work_.session.runCount();
  bool changed = work_.update();
  // A run's picture follows at once, and a frame drawn before it would only hold it up.
  constexpr double kPictureSeconds = 0.004;
  if (runs != work_.session.runCount())
    for (Clock::time_point ran = Clock::now(); work_.preview.busy() && secondsSince(ran) < kPictureSeconds;) {
      window_.wait(kPictureSeconds / 4);
      work_.update();
    }
  if (services_.compute.lost() || services_.display.lost()) {
    rebuildDevices(services_.display.lost());
    changed = true;
  }
  measureLatency(false);
  return changed;
}

bool Studio::isThemeCurrent() const {
  return scale_ == static_cast<float>(window_.contentScale() * work_.settings.zoom) &&
         light_ == work_.settings.lightTheme && !lacksGlyphs();
}

void Studio::failToDraw(const Error &error) {
  const Diagnostic &cause = error.diagnostics().front();
  // Memory may come back, and the text is safe meanwhile. The window cannot say so, so the terminal does.
  if (std::ranges::count(work_.notices.all(), cause.message, &Notice::text) == 0)
    std::fputs(render(cause).c_str(), stderr);
  work_.notices.post(Severity::Error, cause.message);
  work_.preview.clear();
  if (counters_.framesDrawn != 0)
    return;
  if (!devices_.display.empty())
    throw Error(error.diagnostics());
  failedDisplays_.insert(display_->device().info().number);
  reopenDisplay(false);
}

void Studio::layOut() {
  Clock::time_point start = Clock::now();
  if (!isThemeCurrent()) {
    scale_ = static_cast<float>(window_.contentScale() * work_.settings.zoom);
    light_ = work_.settings.lightTheme;
    applyTheme(gui_, scale_, light_);
    newAtlas_ = Gui::atlas();
  }
  for (int settled = 0; settled < kSettlingFrames;) {
    settled = gui_.hasInput() ? 1 : settled + 1;
    Clock::time_point began = Clock::now();
    ui_.input = gui_.beginFrame(size_, ui_.focus >= Pane::Inspector || anyPopupOpen());
    counters_.keystrokes += ui_.input.keystrokes.size();
    if (!ui_.input.keystrokes.empty())
      pressed_ = began;
    if (ImGui::GetIO().MouseDelta.x != 0 || ImGui::GetIO().MouseDelta.y != 0 ||
        ImGui::GetIO().MouseWheel != 0)
      pointerMoved_ = began;
    drawWindow(ui_);
    frame_ = &gui_.endFrame();
    if (uint64_t revision = ui_.editor().buffer().revision();
        std::exchange(revision_, revision) != revision) {
      edited_ = began;
      counters_.codeMilliseconds = counters_.codeShownMilliseconds = counters_.pixelsShownMilliseconds = 0;
    }
    // What the frame changed starts at once. What has finished meanwhile waits, since the frame refers to
    // the model as it was.
    work_.schedule();
    if (gui_.hasInput() && secondsSince(start) > kLongestLayoutSeconds)
      break;
  }
  counters_.layoutMilliseconds = 1000 * secondsSince(start);
  const Document &document = work_.session.document;
  window_.setTitle(cat(work_.modified() ? "* " : "", document.title(),
                       work_.projectPath().empty() ? "" : " - " + fileNameOf(work_.projectPath()),
                       " - Texel"));
}

/// False if it must be tried again.
bool Studio::draw(bool exposed) {
  Clock::time_point start = Clock::now();
  if (newAtlas_)
    display_->setAtlas(*newAtlas_);
  newAtlas_.reset();
  DrawResult result = display_->draw(*frame_, ui_.pictures, color::kPane, exposed);
  if (result == DrawResult::Drawn) {
    ++counters_.framesDrawn;
    counters_.drawMilliseconds = 1000 * secondsSince(start);
  }
  if (pressed_ && result != DrawResult::Retry)
    counters_.keystrokeShownMilliseconds = 1000 * secondsSince(*std::exchange(pressed_, std::nullopt));
  measureLatency(result != DrawResult::Retry);
  return result != DrawResult::Retry;
}

void Studio::measureLatency(bool presented) {
  const Side &side = work_.session.b();
  if (counters_.pixelsShownMilliseconds != 0 || !side.build ||
      side.build->order.variant.source.text != work_.session.document.source().text)
    return;
  double elapsed = 1000 * secondsSince(edited_);
  if (counters_.codeMilliseconds == 0)
    counters_.codeMilliseconds =
        std::chrono::duration<double, std::milli>(side.build->finished - edited_).count();
  if (presented && counters_.codeShownMilliseconds == 0)
    counters_.codeShownMilliseconds = elapsed;
  if (presented && side.outcome && side.outcome->order.build == side.build && !work_.preview.busy())
    counters_.pixelsShownMilliseconds = elapsed;
}

double Studio::secondsToSleep() const {
  if (gui_.hasInput() && size_.width > 0)
    return 0;
  double seconds = retry_ ? kRetrySeconds : work_.idleSeconds();
  return pointerMoved_ ? std::min(seconds, kRestSeconds + kRetrySeconds - secondsSince(*pointerMoved_))
                       : seconds;
}

int Studio::run() {
  const char *statePath = std::getenv("TEXEL_STUDIO_STATE");
  while (!ui_.quit && terminated == 0) {
    window_.wait(secondsToSleep());
    bool exposed = window_.takeExposure();
    if (exposed) {
      size_ = window_.framebufferSize();
      work_.settings.windowWidth = window_.size().width;
      work_.settings.windowHeight = window_.size().height;
    }
    bool closing = window_.takeCloseRequest();
    if (closing)
      ui_.quitAfterSaving();
    bool rested = pointerMoved_ && secondsSince(*pointerMoved_) > kRestSeconds;
    if (rested)
      pointerMoved_.reset();
    bool changed = updateModel();
    // While minimised, work goes on and nothing is drawn.
    if (size_.width <= 0 || size_.height <= 0 ||
        !(changed || exposed || closing || rested || retry_ || gui_.hasInput()))
      continue;
    try {
      layOut();
      retry_ = !draw(exposed) || !isThemeCurrent();
    } catch (const DeviceLost &) {
      rebuildDevices(true);
    } catch (const Error &error) {
      failToDraw(error);
    }
    if (statePath != nullptr)
      writeStateReport(statePath, ui_, counters_);
  }
  work_.close(terminated != 0);
  int status = 0;
  for (const std::string &message : takeValidationMessages()) {
    std::fprintf(stderr, "error: Vulkan validation: %s\n", message.c_str());
    status = 2;
  }
  // A kernel that never ends would hold up every destructor that waits for its device.
  if (everLost_ || work_.session.running()) {
    temporaries::removeAll();
    std::_Exit(status);
  }
  return status;
}

} // namespace

int runStudio(OpenedFile first, const StudioDevices &devices) {
  bool wasAsked = first.project != Project{};
  if (first.project.kernel.empty()) {
    first.project.kernel = cat(kExamplePrefix, defaultExample().name);
    first.source = loadSource(first.project.kernel);
  } else if (first.project.kernel == kStandardInput) {
    first.project.kernel.clear();
  }
  for (int signal : {SIGTERM, SIGINT, SIGHUP})
    std::signal(signal, [](int) { terminated = 1; });
  return Studio(first, wasAsked, devices, loadSettings(settingsPath())).run();
}

} // namespace texel
