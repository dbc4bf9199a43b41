#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "hornbeam/nets/katago/layers.hpp"

/// The five kinds of residual block. Each function gives what its block adds to `x`.
namespace hornbeam::katago::detail {

inline constexpr int max_blocks = 4096;
inline constexpr int max_nesting = 8;

inline Tensor read_blocks(Layers& read, Tensor x, int count, int nesting);

inline Tensor ordinary_block(Layers& read, Tensor x) {
  return read.conv(read.norm_act(read.conv(read.norm_act(x))));
}

inline Tensor pooling_block(Layers& read, Tensor x) {
  const Tensor h = read.norm_act(x);
  const Tensor local = read.conv(h);
  const Tensor pooled = read.pool(read.norm_act(read.conv(h)));
  const Tensor bias = read.giving(local.shape.channels, read.dense(pooled));
  return read.conv(read.norm_act(read.graph.add("pooled bias", local, bias)));
}

inline Tensor bottleneck_block(Layers& read, Tensor x, int nesting) {
  if (nesting == max_nesting) read.tokens.fail("is nested more than 8 deep");
  const int count = read.tokens.integer("the number of blocks", 1, max_blocks);
  const Tensor narrow = read.conv(read.norm_act(x));
  return read.conv(read.norm_act(read_blocks(read, narrow, count, nesting + 1)));
}

/// The frequencies of the rotary embedding, as [key head][pair][x, y].
inline Floats read_frequencies(Tokens& tokens, bool learned, int key_heads, int depth) {
  tokens.name();
  if (depth % 2 != 0)
    tokens.fail("turns pairs but has heads of " + std::to_string(depth) + " channels");
  if (learned) {
    tokens.integer("the number of key heads", key_heads, key_heads);
    tokens.integer("the number of pairs", depth / 2, depth / 2);
    tokens.integer("the number of axes", 2, 2);
    return tokens.floats(key_heads * depth);
  }
  const double theta = tokens.positive("theta");
  Floats frequencies(key_heads * depth);
  for (int i = 0; i < key_heads * depth / 2; ++i) {
    const int pair = i % (depth / 2);
    const bool along_y = pair < depth / 4;
    const int rank = along_y ? pair : pair - depth / 4;
    frequencies[2 * i + (along_y ? 1 : 0)] =
        static_cast<float>(std::pow(theta, -4.0 * rank / depth));
  }
  return frequencies;
}

inline Tensor attention_block(Layers& read, Tensor x, const std::string& name) {
  const int heads = read.tokens.integer("the number of heads", 1, 1024);
  const int key_heads = read.tokens.integer("the number of key heads", 1, heads);
  const int depth = read.tokens.channels();
  const int value_depth = read.tokens.channels();
  const bool rotates = read.tokens.flag("whether it rotates");
  const bool learned = read.tokens.flag("whether its rotations are learned");
  const Tensor h = read.rms(x);
  Tensor q = read.giving(heads * depth, read.dense(h));
  Tensor k = read.giving(key_heads * depth, read.dense(h));
  const Tensor v = read.giving(key_heads * value_depth, read.dense(h));

  // The last layer comes before the rotations in the file, but after them in the graph.
  const std::string out_name = read.tokens.name();
  const int inputs = read.channels_of({.shape = {heads * value_depth, true}});
  const int outputs = read.tokens.channels();
  Floats out_weights = read.tokens.floats(std::uint64_t{1} * inputs * outputs);
  if (rotates) {
    const Floats of_keys = read_frequencies(read.tokens, learned, key_heads, depth);
    Floats of_queries;
    for (int head = 0; head < heads; ++head) {
      const auto first = of_keys.begin() + head * key_heads / heads * depth;
      of_queries.insert(of_queries.end(), first, first + depth);
    }
    q = read.graph.rotate(name, q, std::move(of_queries));
    k = read.graph.rotate(name, k, of_keys);
  }
  const Tensor mixed = read.graph.attention(name, q, k, v, {heads, key_heads});
  return read.graph.dense(out_name, mixed, outputs, std::move(out_weights));
}

inline Tensor feed_forward_block(Layers& read, Tensor x, const std::string& name) {
  read.channels_of(x);
  const int hidden = read.tokens.channels();
  const bool gated = read.tokens.flag("whether it is gated");
  const Tensor h = read.rms(x);
  const Tensor a = read.graph.activate(read.giving(hidden, read.dense(h)), Activation::silu);
  return read.dense(gated ? read.graph.multiply(name, a, read.giving(hidden, read.dense(h))) : a);
}

inline Tensor read_blocks(Layers& read, Tensor x, int count, int nesting) {
  for (int i = 0; i < count; ++i) {
    const std::string kind = read.tokens.word();
    const std::string name = read.tokens.name();
    Tensor residual;
    if (kind == "ordinary_block") {
      residual = ordinary_block(read, x);
    } else if (kind == "gpool_block") {
      residual = pooling_block(read, x);
    } else if (kind == "nested_bottleneck_block") {
      residual = bottleneck_block(read, x, nesting);
    } else if (kind == "transformer_attention_block") {
      residual = attention_block(read, x, name);
    } else if (kind == "transformer_ffn_block") {
      residual = feed_forward_block(read, x, name);
    } else {
      read.tokens.fail("is a block of the unknown kind " + quote(kind));
    }
    x = read.graph.add(name, x, residual);
  }
  return x;
}

}  // namespace hornbeam::katago::detail
