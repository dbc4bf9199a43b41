#include "go/evaluators.hpp"

#include <array>
#include <limits>

#include "hornbeam/eval/uniform.hpp"

template class hornbeam::Search<hornbeam::go::Position, hornbeam::go::KatagoPuct>;

namespace hornbeam::go_engine {
namespace {

/// Gives what `UniformEvaluator` gives, after building all that a KataGo network would be given.
class EncodingEvaluator {
 public:
  struct Inputs {
    katago::detail::LadderMemo ladders{};
    std::array<std::array<std::uint64_t, 6>, katago::detail::plane_count> planes{};
    katago::detail::Globals globals{};
  };

  static Inputs make_inputs(std::size_t /*rows*/) { return {}; }

  void encode(const Leaf<go::Position>& leaf, Inputs& inputs) const {
    const go::Position& position = leaf.position();
    const katago::detail::View view(position, leaf.depth(), options_);
    const katago::detail::Layout layout(position.width(), position.height(),
                                        static_cast<int>(leaf.seed() % 8));
    const katago::detail::Planes planes = view.planes(inputs.ladders);
    inputs.planes = {};
    for (std::size_t i = 0; i < planes.size(); ++i) layout.pack(planes[i], inputs.planes[i]);
    inputs.globals = view.globals();
    std::ranges::fill(leaf.priors(), 1.0f);
    leaf.value() = {};
    leaf.answer_now();
  }

  static void evaluate(Inputs& /*inputs*/, Results<go::Position> /*results*/) {}
  static std::size_t batch_size() { return UniformEvaluator::batch_size(); }
  static std::uint64_t fingerprint() { return UniformEvaluator::fingerprint(); }

 private:
  katago::EvaluatorOptions options_ = katago::options_for_play();
};

/// A network that asks for the batch which suits one size of board. It still serves all sizes.
struct SizedNetwork : katago::Evaluator {
  std::size_t rows;

  [[nodiscard]] std::size_t batch_size() const { return rows; }
};

katago::Outputs outputs_of(const go::Position& position, const Evaluation<go::Position>& found) {
  const go::Value white = go::Values::cross(found.value, position.to_move(), 1);
  katago::Outputs outputs{.white_win = white.winrate(),
                          .white_loss = 1 - white.winrate(),
                          .white_lead = white.lead,
                          .white_score_mean = white.score_mean,
                          .white_score_mean_sq = white.score_mean_sq,
                          .white_ownership = go::unpack_ownership(found.payload)};
  outputs.policy.assign(found.payload.size() + 1, std::numeric_limits<float>::quiet_NaN());
  for (std::size_t i = 0; i < found.moves.size(); ++i) {
    outputs.policy[found.moves[i].index(position.width(), position.height())] = found.priors[i];
  }
  if (position.color_to_move() == go::Color::white) return outputs;
  for (float& share : outputs.white_ownership) share = -share;
  return outputs;
}

}  // namespace

katago::Network read_network(const tools::Settings& settings) {
  if (!settings.net.empty()) return katago::load(tools::to_path(settings.net));
  return katago::Network(katago::detail::parse_native(built_in_network(), "the built-in network"));
}

Evaluators::Evaluators(const tools::Settings& settings) : settings_(settings) {
  if (settings.net == "uniform") return;
  replicas_ = tools::load_on_each_device(settings, [&](const nn::Backend& backend) {
    return katago::Evaluator(read_network(settings), backend);
  });
  network_ = replicas_.front().network;
}

tools::Model<go::Position> Evaluators::plain_model() const {
  if (settings_.encode) return tools::plain_model<go::Position>("uniform", EncodingEvaluator{});
  return tools::plain_model<go::Position>("uniform", UniformEvaluator{});
}

tools::Model<go::Position> Evaluators::model(const Options& options, go::Color root_player) const {
  if (!network_) return plain_model();
  katago::EvaluatorOptions chosen = options.network;
  chosen.seed = options.common.seed;
  chosen.advantaged = options.advantaged.value_or(root_player);
  tools::Settings settings = settings_;
  settings.cache_mb = options.common.cache_mb;
  std::vector<tools::Replica<SizedNetwork>> sized;
  sized.reserve(replicas_.size());
  for (const auto& [network, device, backend] : replicas_) {
    sized.push_back(
        {{network.with(chosen), network.batch_size(options.size, options.size)}, device, backend});
  }
  return tools::network_model<go::Position>(settings, sized);
}

std::size_t Evaluators::batch_size(const Options& options, int width, int height) const {
  return options.common.batch > 0 || !network_ ? options.common.batch
                                               : network_->batch_size(width, height);
}

std::vector<katago::Outputs> Evaluators::outputs(const std::vector<go::Position>& positions,
                                                 const katago::EvaluatorOptions& options) const {
  if (network_) return network_->with(options).outputs(positions, positions.size());
  std::vector<katago::Outputs> all;
  all.reserve(positions.size());
  for (const go::Position& position : positions) {
    const auto found = evaluate<go::Position>(plain_model().evaluator, {position},
                                              {.payload_bytes = go::ownership_bytes(position)});
    all.push_back(outputs_of(position, found.front()));
  }
  return all;
}

katago::Features Evaluators::features(const go::Position& position) const {
  return network_.value().features(position);
}

std::string Evaluators::description() const {
  if (!network_) return settings_.encode ? "uniform, encoded" : "uniform";
  return (settings_.net.empty() ? "built-in " : "") + network_->description();
}

}  // namespace hornbeam::go_engine
