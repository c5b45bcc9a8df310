# From the repository's root: docker build -f deploy/Dockerfile -t visavis:0.1.0 .
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/visavis && /opt/visavis/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home visavis && install -d -m 0700 -o visavis -g visavis /data
COPY --from=build /opt/visavis /opt/visavis
ENV PATH=/opt/visavis/bin:$PATH \
    VISAVIS_DATA_DIR=/data \
    VISAVIS_MODELS=/models \
    VISAVIS_LISTEN=0.0.0.0:50051
USER 10001:10001
EXPOSE 50051
CMD ["visavis", "serve"]
