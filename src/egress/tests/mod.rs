//! No test here reaches a real address: the network is a fake whose only routes lead to the
//! test's own loopback servers.

mod addresses;
mod bodies;
mod http2;
mod proxy;
mod redirects;
mod robots;
mod support;
mod tls;
mod upstream_proxy;
