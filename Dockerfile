# Serves the games that are mounted at /games, and keeps their data in /data. See docs/install.md.

FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN CARGO_PROFILE_RELEASE_STRIP=true cargo build --release --locked --package tickroom

FROM debian:bookworm-slim
# The certificates are for what the server calls: a model, a database, a site's sign-in keys.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group tickroom \
    && install --directory /games \
    && install --directory --owner tickroom --group tickroom --mode 0700 /data
COPY --from=build /src/target/release/tickroom /usr/local/bin/tickroom

# A number, so that an orchestrator can tell that it is not root.
USER 10001:10001
WORKDIR /games
ENV TICKROOM_LISTEN=0.0.0.0:7420 TICKROOM_DATA=/data
VOLUME /data
EXPOSE 7420
ENTRYPOINT ["tickroom"]
CMD ["serve", "/games"]
