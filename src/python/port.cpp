#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <array>

#include "fabmark/mpi.hpp"
#include "python/awaitable.hpp"
#include "python/parts.hpp"
#include "python/runtime.hpp"
#include "python/view.hpp"
#ifdef FABMARK_HAS_UCX
#include "fabmark/ucx.hpp"
#endif

// Sends and receives for fabmark.aio.
namespace fabmark::python {
namespace {

constexpr std::size_t kHeavyBytes = 1 << 18;
PyTypeObject* received_type = nullptr;

nb::object as_received(const coro::Envelope& envelope) {
  // Making one costs a tenth of a small message, and the next is often the same.
  static coro::Envelope last_envelope;
  static nb::handle last;
  if (last && envelope == last_envelope) return nb::borrow(last);
  nb::object received = nb::steal(PyStructSequence_New(received_type));
  if (!received) throw nb::python_error();
  PyStructSequence_SET_ITEM(received.ptr(), 0, PyLong_FromLong(envelope.peer));
  PyStructSequence_SET_ITEM(received.ptr(), 1, PyLong_FromLong(envelope.tag));
  PyStructSequence_SET_ITEM(received.ptr(), 2, PyLong_FromSize_t(envelope.bytes));
  last_envelope = envelope;
  std::exchange(last, received.inc_ref()).dec_ref();
  return received;
}

class Port : public Hub {
 public:
  using Hub::Hub;
  virtual nb::object send(nb::handle buffer, int to, int tag) = 0;
  virtual nb::object receive(nb::handle buffer, int from, int tag) = 0;
  virtual nb::object receive_bytes(int from, int tag) = 0;
};

template <class Transport>
class PortOver final : public Port {
 public:
  PortOver(coro::Progress progress, const nb::object& wake, nb::object locate)
      : Port(wake), progress_(progress), locate_(std::move(locate)) {}
  void open(MPI_Comm comm) { endpoint_ = std::make_unique<Endpoint>(comm, progress_); }

  nb::object send(nb::handle buffer, int to, int tag) override {
    auto sending = std::make_unique<Sending>(*this, buffer, false);
    const typename Pending::Send order{sending->view.data(), {to, tag, sending->view.size()}};
    return start(std::move(sending), order);
  }
  nb::object receive(nb::handle buffer, int from, int tag) override {
    auto receiving = std::make_unique<Receiving>(*this, buffer, true);
    const typename Pending::Receive order{receiving->view.data(), {from, tag, receiving->view.size()}};
    return start(std::move(receiving), order);
  }
  nb::object receive_bytes(int from, int tag) override {
    auto receiving = std::make_unique<ReceivingBytes>(*this);
    const auto order = Endpoint::unsized(receiving->bytes, from, tag);
    return start(std::move(receiving), order);
  }
  int descriptor() const override { return endpoint_->descriptor(); }

 private:
  using Endpoint = coro::Endpoint<Transport>;
  using Pending = coro::Operation<Transport>;

  // It has ended by the time that it is destroyed, so the buffer may go first.
  struct Transfer : Awaited {
    explicit Transfer(Hub& owner) : hub(owner) {}

    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `start` has made it
    Pending& operation() { return *started; }
    bool test() override { return operation().test(); }
    void watch() override { watcher.emplace(announce_end()).start(); }
    bool call_off() override {
      watcher.reset();
      operation().take_back();
      return true;
    }
    coro::Task<> announce_end() {
      try {
        Pending& pending = operation();
        co_await pending;
      } catch (const coro::Error&) {  // NOLINT(bugprone-empty-catch)
        // `result` throws it again.
      }
      hub.announce(*this);
    }

    Hub& hub;
    std::optional<Pending> started;
    std::optional<coro::Task<>> watcher;
  };

  struct Receiving : Transfer {
    Receiving(PortOver& port, nb::handle buffer, bool writable)
        : Transfer(port), view(buffer, writable, port.locate_) {}
    bool is_heavy() const override { return view.size() >= kHeavyBytes; }
    nb::object result() override { return as_received(this->operation().result()); }
    View view;
  };

  struct Sending final : Receiving {
    using Receiving::Receiving;
    bool call_off() override {
      this->watcher.reset();
      return this->test();
    }
    nb::object result() override {
      this->operation().result();
      return nb::none();
    }
  };

  struct ReceivingBytes final : Transfer {
    using Transfer::Transfer;
    bool is_heavy() const override { return true; }
    nb::object result() override {
      const coro::Envelope envelope = this->operation().result();
      return nb::make_tuple(nb::bytes(bytes.data(), bytes.size()), as_received(envelope));
    }
    std::string bytes;
  };

  nb::object start(std::unique_ptr<Transfer> transfer, const auto& order) {
    {
      const Hold hold(*this);
      const auto begin = [&] { transfer->started.emplace(*endpoint_, order); };
      transfer->is_heavy() ? Gil::lend_during(begin) : begin();
    }
    return make_awaitable(*this, std::move(transfer));
  }

  Clock::duration drive() override { return endpoint_->step(); }
  void shut_down() override { endpoint_->close(); }

  coro::Progress progress_;
  nb::object locate_;
  std::unique_ptr<Endpoint> endpoint_;
};

Port* open_port(const std::string& transport, coro::Progress progress, std::optional<int> handle,
                const nb::object& wake, const nb::object& locate) {
  if (transport == "mpi") return make_hub<PortOver<coro::MpiTransport>>(handle, 0, progress, wake, locate);
#ifdef FABMARK_HAS_UCX
  return make_hub<PortOver<coro::UcxTransport>>(handle, 1, progress, wake, locate);
#else
  throw coro::Error(coro::Failure::transport, "this fabmark was built without UCX's headers");
#endif
}

}  // namespace

void define_port(nb::module_& module) {
  using namespace nb::literals;
  static std::array fields{PyStructSequence_Field{"source"}, PyStructSequence_Field{"tag"},
                           PyStructSequence_Field{"nbytes"}, PyStructSequence_Field{}};
  static PyStructSequence_Desc description{"fabmark.aio.Received", "What a receive got.", fields.data(), 3};
  received_type = PyStructSequence_NewType(&description);
  module.attr("Received") = nb::handle(reinterpret_cast<PyObject*>(received_type));
  module.attr("ANY_SOURCE") = coro::kAnySource;

  nb::enum_<coro::Progress>(module, "Progress")
      .value("adaptive", coro::Progress::adaptive)
      .value("poll", coro::Progress::poll)
      .value("event", coro::Progress::event);
  nb::class_<Port, Hub>(module, "Port")
      .def("send", &Port::send, "buffer"_a, "dest"_a, "tag"_a = 0)
      .def("recv", &Port::receive, "buffer"_a, "source"_a = coro::kAnySource, "tag"_a = 0)
      .def("recv_bytes", &Port::receive_bytes, "source"_a = coro::kAnySource, "tag"_a = 0);
  module.def("open_port", open_port, "transport"_a, "progress"_a, "comm"_a.none(), "wake"_a, "locate"_a,
             nb::rv_policy::reference);
}

}  // namespace fabmark::python
