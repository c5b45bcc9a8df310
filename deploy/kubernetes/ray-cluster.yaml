apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: visavis
spec:
  rayVersion: "2.61.0"
  enableInTreeAutoscaling: true
  autoscalerOptions:
    version: v2
    idleTimeoutSeconds: 300
    securityContext: &restricted
      allowPrivilegeEscalation: false
      capabilities: { drop: [ALL] }
    env:
      - &token
        name: RAY_AUTH_TOKEN
        valueFrom: { secretKeyRef: { name: visavis, key: ray-token } }
      - &token-mode { name: RAY_AUTH_MODE, value: token }
      - &no-reports { name: RAY_USAGE_STATS_ENABLED, value: "0" }
  headGroupSpec:
    rayStartParams: { num-cpus: "0" } # read by the autoscaler only
    template:
      metadata:
        labels: { app.kubernetes.io/name: visavis, app.kubernetes.io/component: head }
        annotations: &own-command
          ray.io/overwrite-container-cmd: "true" # KubeRay's own is a bare `ray start`, which calls out
      spec:
        securityContext: &non-root
          runAsNonRoot: true
          runAsUser: 10001
          seccompProfile: { type: RuntimeDefault }
        containers:
          - name: head
            image: visavis
            command: [python, -m, visavis_services.node, head]
            env:
              - *token
              - *token-mode
              - *no-reports
              - &head { name: VISAVIS_RAY_ADDRESS, value: "visavis-head-svc:6379" }
              - &ip { name: VISAVIS_NODE_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            ports: [{ name: gcs-server, containerPort: 6379 }]
            securityContext: *restricted
            resources:
              requests: { cpu: 500m, memory: 2Gi }
              limits: { cpu: "2", memory: 2Gi }
            readinessProbe: { tcpSocket: { port: 6379 }, periodSeconds: 5 }
            livenessProbe: { tcpSocket: { port: 6379 }, initialDelaySeconds: 60 }
  workerGroupSpecs:
    - groupName: actors
      replicas: 2
      minReplicas: 2
      maxReplicas: 32
      rayStartParams: { num-cpus: "4" } # for the autoscaler: keep it equal to VISAVIS_NODE_CORES
      template:
        metadata:
          labels: { app.kubernetes.io/name: visavis, app.kubernetes.io/component: worker }
          annotations: *own-command
        spec:
          automountServiceAccountToken: false
          securityContext: *non-root
          containers:
            - name: worker
              image: visavis
              command: [python, -m, visavis_services.node, worker]
              env:
                - *token
                - *token-mode
                - *no-reports
                - *head
                - *ip
                - { name: VISAVIS_NODE_CORES, value: "4" }
                - { name: VISAVIS_NODE_PORT, value: "6380" }
              volumeMounts: [{ name: models, mountPath: /models, readOnly: true }]
              securityContext: *restricted
              resources:
                requests: { cpu: "4", memory: 4Gi }
                limits: { cpu: "4", memory: 4Gi }
              readinessProbe: { tcpSocket: { port: 6380 }, periodSeconds: 5 }
              livenessProbe: { tcpSocket: { port: 6380 }, initialDelaySeconds: 60 }
          volumes:
            - name: models
              persistentVolumeClaim: { claimName: visavis-models, readOnly: true }
