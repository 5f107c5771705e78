#include "comm/multicast_transfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <thread>

namespace fabmark {
namespace {

using TransferClock = std::chrono::steady_clock;

constexpr std::uint64_t kReadAll = std::numeric_limits<std::uint64_t>::max();
constexpr std::uint64_t kLongestBurst = 176;  // four bundles on Ethernet
constexpr std::uint64_t kNarrowestWindow = 16;
constexpr std::uint64_t kQuestionsInWindow = 4;

constexpr std::chrono::microseconds kFirstPatience{250};
constexpr std::chrono::microseconds kLongestPatience{10'000};
constexpr std::chrono::microseconds kReceiptNap{30};
// Five seconds. Questions are counted, so that a job that was suspended as a whole has not failed.
constexpr int kMostUnanswered = 500;

}  // namespace

Cargo::Cargo(std::span<std::byte> first, std::uint64_t messages, std::uint64_t stride, std::uint64_t payload)
    : first_(first),
      messages_(messages),
      stride_(stride),
      payload_(payload),
      per_message_(std::max<std::uint64_t>(1, (first.size() + payload - 1) / payload)) {}

std::span<std::byte> Cargo::part(std::uint64_t index) const {
  const std::uint64_t offset = index % per_message_ * payload_;
  return {first_.data() + index / per_message_ * stride_ + offset,
          std::min(payload_, first_.size() - offset)};
}

void MulticastSender::send(const Cargo& cargo) {
  group_.next_transfer();
  cargo_ = cargo;
  next_index_ = sent_ = asked_at_ = narrowed_at_ = 0;
  read_until_.assign(group_.team().size(), 0);
  read_until_[group_.team().rank()] = kReadAll;
  to_repair_.clear();
  repaired_at_.clear();
  counts_.needed += cargo.datagrams();
  while (next_index_ < cargo.datagrams()) {
    if (sent_ > 0) read_receipts();
    if (!send_some()) wait_for_receipt();
  }
}

void MulticastSender::settle() {
  while (!read_until_.empty() && std::ranges::min(read_until_) != kReadAll) {
    if (!send_some()) wait_for_receipt();
  }
}

bool MulticastSender::send_some() {
  const std::uint64_t unread = sent_ - std::min(sent_, std::ranges::min(read_until_));
  const std::uint64_t between_questions = std::max<std::uint64_t>(1, window_ / kQuestionsInWindow);
  const std::uint64_t room =
      std::min({window_ - std::min(window_, unread), kLongestBurst, between_questions});
  burst_.clear();
  while (burst_.size() < room && !to_repair_.empty()) {
    const std::uint64_t index = to_repair_.extract(to_repair_.begin()).value();
    burst_.push_back({group_.header(DatagramKind::repair, index), cargo_.part(index)});
    repaired_at_[index] = sent_ + burst_.size();
    ++counts_.repaired;
  }
  for (; burst_.size() < room && next_index_ < cargo_.datagrams(); ++next_index_)
    burst_.push_back({group_.header(DatagramKind::data, next_index_), cargo_.part(next_index_)});
  if (burst_.empty()) return false;
  group_.socket().send(burst_);
  sent_ += burst_.size();
  if (sent_ - asked_at_ >= between_questions) ask();
  return true;
}

void MulticastSender::ask() {
  asked_at_ = sent_;
  const Datagram question{group_.header(DatagramKind::question, next_index_),
                          std::as_bytes(std::span(&asked_at_, 1))};
  group_.socket().send({&question, 1});
}

// Returns whether any brought news.
bool MulticastSender::read_receipts() {
  bool has_news = false;
  Receipt receipt;
  while (const auto rank = group_.take_receipt(receipt)) {
    const std::uint64_t read = receipt.is_complete ? kReadAll : receipt.asked_after;
    has_news = has_news || read > read_until_[*rank];
    read_until_[*rank] = std::max(read_until_[*rank], read);
    note_gaps(receipt);
  }
  return has_news;
}

void MulticastSender::note_gaps(const Receipt& receipt) {
  const std::size_t known = to_repair_.size();
  for (const Receipt::Gap gap : std::span(receipt.gaps).first(receipt.gap_count)) {
    for (std::uint64_t index = gap.begin; index < gap.end; ++index) {
      // A repair that left after the question may still arrive.
      const auto repair = repaired_at_.find(index);
      if (repair == repaired_at_.end() || repair->second <= receipt.asked_after) to_repair_.insert(index);
    }
  }
  // Heavy loss means that a queue on the way overflows. Stray losses are no reason to slow down.
  const std::uint64_t lost = to_repair_.size() - known;
  if (lost > window_ / kNarrowestWindow && receipt.asked_after > narrowed_at_) {
    window_ = std::min(window_, std::max(kNarrowestWindow, window_ / 2));
    narrowed_at_ = sent_;
  } else if (receipt.gap_count == 0) {
    window_ = std::min(group_.capacity(), window_ + 1);
  }
}

void MulticastSender::wait_for_receipt() {
  auto patience = kFirstPatience;
  for (int unanswered = 0; unanswered < kMostUnanswered; ++unanswered) {
    for (const auto deadline = TransferClock::now() + patience; TransferClock::now() < deadline;) {
      if (read_receipts() || (!to_repair_.empty() && send_some())) return;
      if (group_.team().waiting() != Waiting::spin) std::this_thread::sleep_for(kReceiptNap);
    }
    ask();
    patience = std::min(2 * patience, kLongestPatience);
  }
  const auto silent = std::ranges::min_element(read_until_) - read_until_.begin();
  throw std::runtime_error(fmt::format("multicast to {} no longer gets through to {}", group_.place(),
                                       group_.member(static_cast<int>(silent))));
}

void MulticastReceiver::receive(const Cargo& cargo, int root) {
  constexpr std::chrono::milliseconds kQuiet{1};
  group_.next_transfer();
  has_.assign(cargo.datagrams(), false);
  first_missing_ = 0;
  counts_.needed += cargo.datagrams();
  auto last_call = TransferClock::now();
  while (first_missing_ < has_.size()) {
    const std::span<const Datagram> arrived = group_.socket().receive();
    for (const Datagram& one : arrived) {
      if (!group_.is_current(one.header)) continue;
      one.header.kind == DatagramKind::question ? answer(one, root) : store(one, cargo);
    }
    if (!arrived.empty()) continue;
    if (TransferClock::now() - last_call > kQuiet) {
      group_.let_receipts_leave();
      last_call = TransferClock::now();
    }
    if (group_.team().waiting() != Waiting::spin) group_.socket().wait(kQuiet);
  }
  waiting_root_ = root;
}

void MulticastReceiver::settle() {
  if (const auto root = std::exchange(waiting_root_, std::nullopt))
    group_.send_receipt({.is_complete = true}, *root);
}

void MulticastReceiver::store(const Datagram& datagram, const Cargo& cargo) {
  const std::uint64_t index = datagram.header.index;
  if (index >= has_.size() || has_[index]) return;
  const std::span<std::byte> place = cargo.part(index);
  if (place.size() != datagram.payload.size()) return;
  std::ranges::copy(datagram.payload, place.begin());
  has_[index] = true;
  if (datagram.header.kind == DatagramKind::repair) ++counts_.repaired;
  while (first_missing_ < has_.size() && has_[first_missing_]) ++first_missing_;
}

void MulticastReceiver::answer(const Datagram& question, int root) const {
  Receipt receipt;
  if (first_missing_ == has_.size() || question.payload.size() != sizeof receipt.asked_after) return;
  std::memcpy(&receipt.asked_after, question.payload.data(), sizeof receipt.asked_after);
  const std::uint64_t end = std::min<std::uint64_t>(question.header.index, has_.size());
  for (std::uint64_t index = first_missing_; index < end && receipt.gap_count < receipt.gaps.size();
       ++index) {
    const std::uint64_t begin = index;
    while (index < end && !has_[index]) ++index;
    if (index > begin) receipt.gaps.at(receipt.gap_count++) = {begin, index};
  }
  group_.send_receipt(receipt, root);
}

}  // namespace fabmark
