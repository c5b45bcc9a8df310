apiVersion: apps/v1
kind: Deployment
metadata:
  name: visavis-gateway
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: visavis, app.kubernetes.io/component: gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/name: visavis, app.kubernetes.io/component: gateway }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would arrive as VISAVIS_ variables
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gateway
          image: visavis
          command: [python, -m, visavis_services.node, gateway]
          env:
            - { name: RAY_AUTH_TOKEN, valueFrom: { secretKeyRef: { name: visavis, key: ray-token } } }
            - { name: VISAVIS_RAY_ADDRESS, value: "visavis-head-svc:6379" }
            - { name: VISAVIS_NODE_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            - { name: VISAVIS_DATABASE_URL, valueFrom: { secretKeyRef: { name: visavis, key: database-url } } }
            - { name: VISAVIS_REDIS_URL, valueFrom: { secretKeyRef: { name: visavis, key: redis-url } } }
            - { name: VISAVIS_SEALING_KEY_FILE, value: /secrets/sealing/sealing.key }
            - { name: VISAVIS_TLS_CERT, value: /secrets/tls/tls.crt }
            - { name: VISAVIS_TLS_KEY, value: /secrets/tls/tls.key }
            - { name: VISAVIS_TLS_CA, value: /secrets/tls/ca.crt }
            - { name: VISAVIS_METRICS, value: "0.0.0.0:9464" }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9464 }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scratch, mountPath: /tmp }
            - { name: shared-memory, mountPath: /dev/shm }
            - { name: models, mountPath: /models, readOnly: true }
            - { name: sealing, mountPath: /secrets/sealing, readOnly: true }
            - { name: tls, mountPath: /secrets/tls, readOnly: true }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { cpu: "2", memory: 2Gi }
          startupProbe: { tcpSocket: { port: grpc }, periodSeconds: 5, failureThreshold: 36 }
          livenessProbe: { tcpSocket: { port: grpc } }
          readinessProbe:
            exec: { command: [python, -m, visavis_services.node, ready] }
            periodSeconds: 10
            timeoutSeconds: 8
      volumes:
        - { name: data, emptyDir: {} }
        - { name: scratch, emptyDir: {} }
        - { name: shared-memory, emptyDir: { medium: Memory, sizeLimit: 256Mi } }
        - { name: models, persistentVolumeClaim: { claimName: visavis-models, readOnly: true } }
        - name: sealing
          secret: { secretName: visavis, defaultMode: 288, items: [{ key: sealing.key, path: sealing.key }] } # 0440
        - { name: tls, secret: { secretName: visavis-tls, defaultMode: 288 } }
---
apiVersion: v1
kind: Service
metadata:
  name: visavis
spec:
  selector: { app.kubernetes.io/name: visavis, app.kubernetes.io/component: gateway }
  ports: [{ name: grpc, port: 50051, targetPort: grpc }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: visavis-gateway
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: visavis-gateway }
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 60 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: visavis-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: visavis, app.kubernetes.io/component: gateway }
