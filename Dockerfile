# This image has never been built. See docs/installing.md.

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --profile dist --path . --root /installed

FROM node:22-bookworm-slim AS axe
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --omit=dev

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 wma \
    && install -d -o wma -g wma -m 700 /data
COPY --from=build /installed/bin/wma /usr/local/bin/wma
COPY --from=axe /source/node_modules/axe-core/axe.min.js /source/node_modules/axe-core/LICENSE* \
    /usr/local/share/wma/axe-core/

USER 10001
ENV WMA_HOME=/data/home
WORKDIR /data
VOLUME /data
EXPOSE 8080

# tini passes signals on, and reaps the browser's helpers.
ENTRYPOINT ["tini", "--", "wma"]
CMD ["serve", "--http", "8080", "--allow-remote"]
