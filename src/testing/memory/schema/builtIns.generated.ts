// Generated from Kubernetes v1.34.3 by spec/testing/memory/generateBuiltIns.ts. Do not edit.

/** By apiVersion and kind: the plural, the type (or `unstored`), then `namespaced` and `status` where they hold. */
export const BUILT_IN_KINDS: Readonly<Record<string, string>> = {
  'admissionregistration.k8s.io/v1 MutatingWebhookConfiguration':
    'mutatingwebhookconfigurations admissionregistration.MutatingWebhookConfiguration',
  'admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy':
    'validatingadmissionpolicies admissionregistration.ValidatingAdmissionPolicy status',
  'admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding':
    'validatingadmissionpolicybindings admissionregistration.ValidatingAdmissionPolicyBinding',
  'admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration':
    'validatingwebhookconfigurations admissionregistration.ValidatingWebhookConfiguration',
  'apiextensions.k8s.io/v1 CustomResourceDefinition':
    'customresourcedefinitions apiextensions.CustomResourceDefinition status',
  'apiregistration.k8s.io/v1 APIService': 'apiservices apiregistration.APIService status',
  'apps/v1 ControllerRevision': 'controllerrevisions apps.ControllerRevision namespaced',
  'apps/v1 DaemonSet': 'daemonsets apps.DaemonSet namespaced status',
  'apps/v1 Deployment': 'deployments apps.Deployment namespaced status',
  'apps/v1 ReplicaSet': 'replicasets apps.ReplicaSet namespaced status',
  'apps/v1 StatefulSet': 'statefulsets apps.StatefulSet namespaced status',
  'authentication.k8s.io/v1 SelfSubjectReview': 'selfsubjectreviews unstored',
  'authentication.k8s.io/v1 TokenReview': 'tokenreviews unstored',
  'authorization.k8s.io/v1 LocalSubjectAccessReview': 'localsubjectaccessreviews unstored namespaced',
  'authorization.k8s.io/v1 SelfSubjectAccessReview': 'selfsubjectaccessreviews unstored',
  'authorization.k8s.io/v1 SelfSubjectRulesReview': 'selfsubjectrulesreviews unstored',
  'authorization.k8s.io/v1 SubjectAccessReview': 'subjectaccessreviews unstored',
  'autoscaling/v1 HorizontalPodAutoscaler':
    'horizontalpodautoscalers autoscaling.HorizontalPodAutoscaler namespaced status',
  'autoscaling/v2 HorizontalPodAutoscaler':
    'horizontalpodautoscalers autoscaling.v2.HorizontalPodAutoscaler namespaced status',
  'batch/v1 CronJob': 'cronjobs batch.CronJob namespaced status',
  'batch/v1 Job': 'jobs batch.Job namespaced status',
  'certificates.k8s.io/v1 CertificateSigningRequest':
    'certificatesigningrequests certificates.CertificateSigningRequest status',
  'coordination.k8s.io/v1 Lease': 'leases coordination.Lease namespaced',
  'discovery.k8s.io/v1 EndpointSlice': 'endpointslices discovery.EndpointSlice namespaced',
  'events.k8s.io/v1 Event': 'events events.Event namespaced',
  'flowcontrol.apiserver.k8s.io/v1 FlowSchema': 'flowschemas flowcontrol.FlowSchema status',
  'flowcontrol.apiserver.k8s.io/v1 PriorityLevelConfiguration':
    'prioritylevelconfigurations flowcontrol.PriorityLevelConfiguration status',
  'networking.k8s.io/v1 IPAddress': 'ipaddresses networking.IPAddress',
  'networking.k8s.io/v1 Ingress': 'ingresses networking.Ingress namespaced status',
  'networking.k8s.io/v1 IngressClass': 'ingressclasses networking.IngressClass',
  'networking.k8s.io/v1 NetworkPolicy': 'networkpolicies networking.NetworkPolicy namespaced',
  'networking.k8s.io/v1 ServiceCIDR': 'servicecidrs networking.ServiceCIDR status',
  'node.k8s.io/v1 RuntimeClass': 'runtimeclasses node.RuntimeClass',
  'policy/v1 PodDisruptionBudget': 'poddisruptionbudgets policy.PodDisruptionBudget namespaced status',
  'rbac.authorization.k8s.io/v1 ClusterRole': 'clusterroles rbac.ClusterRole',
  'rbac.authorization.k8s.io/v1 ClusterRoleBinding': 'clusterrolebindings rbac.ClusterRoleBinding',
  'rbac.authorization.k8s.io/v1 Role': 'roles rbac.Role namespaced',
  'rbac.authorization.k8s.io/v1 RoleBinding': 'rolebindings rbac.RoleBinding namespaced',
  'resource.k8s.io/v1 DeviceClass': 'deviceclasses resource.DeviceClass',
  'resource.k8s.io/v1 ResourceClaim': 'resourceclaims resource.ResourceClaim namespaced status',
  'resource.k8s.io/v1 ResourceClaimTemplate': 'resourceclaimtemplates resource.ResourceClaimTemplate namespaced',
  'resource.k8s.io/v1 ResourceSlice': 'resourceslices resource.ResourceSlice',
  'scheduling.k8s.io/v1 PriorityClass': 'priorityclasses scheduling.PriorityClass',
  'storage.k8s.io/v1 CSIDriver': 'csidrivers storage.CSIDriver',
  'storage.k8s.io/v1 CSINode': 'csinodes storage.CSINode',
  'storage.k8s.io/v1 CSIStorageCapacity': 'csistoragecapacities storage.CSIStorageCapacity namespaced',
  'storage.k8s.io/v1 StorageClass': 'storageclasses storage.StorageClass',
  'storage.k8s.io/v1 VolumeAttachment': 'volumeattachments storage.VolumeAttachment status',
  'storage.k8s.io/v1 VolumeAttributesClass': 'volumeattributesclasses storage.VolumeAttributesClass',
  'v1 Binding': 'bindings unstored namespaced',
  'v1 ComponentStatus': 'componentstatuses unstored',
  'v1 ConfigMap': 'configmaps core.ConfigMap namespaced',
  'v1 Endpoints': 'endpoints core.Endpoints namespaced',
  'v1 Event': 'events core.Event namespaced',
  'v1 LimitRange': 'limitranges core.LimitRange namespaced',
  'v1 Namespace': 'namespaces core.Namespace status',
  'v1 Node': 'nodes core.Node status',
  'v1 PersistentVolume': 'persistentvolumes core.PersistentVolume status',
  'v1 PersistentVolumeClaim': 'persistentvolumeclaims core.PersistentVolumeClaim namespaced status',
  'v1 Pod': 'pods core.Pod namespaced status',
  'v1 PodTemplate': 'podtemplates core.PodTemplate namespaced',
  'v1 ReplicationController': 'replicationcontrollers core.ReplicationController namespaced status',
  'v1 ResourceQuota': 'resourcequotas core.ResourceQuota namespaced status',
  'v1 Secret': 'secrets core.Secret namespaced',
  'v1 Service': 'services core.Service namespaced status',
  'v1 ServiceAccount': 'serviceaccounts core.ServiceAccount namespaced',
};

/** What discovery says of a kind, as lists of words. */
export interface BuiltInDiscovery {
  /** Absent when it has them all. */
  readonly verbs?: string;
  readonly shortNames?: string;
  readonly categories?: string;
  /** By name: the kind of its replies, after `group/version/` where those are another's, and then its verbs. */
  readonly subresources?: Readonly<Record<string, string>>;
}

/** By apiVersion and kind, in the server's order of preference. */
export const BUILT_IN_DISCOVERY: Readonly<Record<string, BuiltInDiscovery>> = {
  'v1 Binding': { verbs: 'create' },
  'v1 ComponentStatus': { verbs: 'get list', shortNames: 'cs' },
  'v1 ConfigMap': { shortNames: 'cm' },
  'v1 Endpoints': { shortNames: 'ep' },
  'v1 Event': { shortNames: 'ev' },
  'v1 LimitRange': { shortNames: 'limits' },
  'v1 Namespace': {
    verbs: 'create delete get list patch update watch',
    shortNames: 'ns',
    subresources: { finalize: 'Namespace update', status: 'Namespace get patch update' },
  },
  'v1 Node': {
    shortNames: 'no',
    subresources: { proxy: 'NodeProxyOptions create delete get patch update', status: 'Node get patch update' },
  },
  'v1 PersistentVolumeClaim': { shortNames: 'pvc', subresources: { status: 'PersistentVolumeClaim get patch update' } },
  'v1 PersistentVolume': { shortNames: 'pv', subresources: { status: 'PersistentVolume get patch update' } },
  'v1 Pod': {
    shortNames: 'po',
    categories: 'all',
    subresources: {
      attach: 'PodAttachOptions create get',
      binding: 'Binding create',
      ephemeralcontainers: 'Pod get patch update',
      eviction: 'policy/v1/Eviction create',
      exec: 'PodExecOptions create get',
      log: 'Pod get',
      portforward: 'PodPortForwardOptions create get',
      proxy: 'PodProxyOptions create delete get patch update',
      resize: 'Pod get patch update',
      status: 'Pod get patch update',
    },
  },
  'v1 PodTemplate': {},
  'v1 ReplicationController': {
    shortNames: 'rc',
    categories: 'all',
    subresources: { scale: 'autoscaling/v1/Scale get patch update', status: 'ReplicationController get patch update' },
  },
  'v1 ResourceQuota': { shortNames: 'quota', subresources: { status: 'ResourceQuota get patch update' } },
  'v1 Secret': {},
  'v1 ServiceAccount': { shortNames: 'sa', subresources: { token: 'authentication.k8s.io/v1/TokenRequest create' } },
  'v1 Service': {
    shortNames: 'svc',
    categories: 'all',
    subresources: { proxy: 'ServiceProxyOptions create delete get patch update', status: 'Service get patch update' },
  },
  'apiregistration.k8s.io/v1 APIService': {
    categories: 'api-extensions',
    subresources: { status: 'APIService get patch update' },
  },
  'apps/v1 ControllerRevision': {},
  'apps/v1 DaemonSet': { shortNames: 'ds', categories: 'all', subresources: { status: 'DaemonSet get patch update' } },
  'apps/v1 Deployment': {
    shortNames: 'deploy',
    categories: 'all',
    subresources: { scale: 'autoscaling/v1/Scale get patch update', status: 'Deployment get patch update' },
  },
  'apps/v1 ReplicaSet': {
    shortNames: 'rs',
    categories: 'all',
    subresources: { scale: 'autoscaling/v1/Scale get patch update', status: 'ReplicaSet get patch update' },
  },
  'apps/v1 StatefulSet': {
    shortNames: 'sts',
    categories: 'all',
    subresources: { scale: 'autoscaling/v1/Scale get patch update', status: 'StatefulSet get patch update' },
  },
  'events.k8s.io/v1 Event': { shortNames: 'ev' },
  'authentication.k8s.io/v1 SelfSubjectReview': { verbs: 'create' },
  'authentication.k8s.io/v1 TokenReview': { verbs: 'create' },
  'authorization.k8s.io/v1 LocalSubjectAccessReview': { verbs: 'create' },
  'authorization.k8s.io/v1 SelfSubjectAccessReview': { verbs: 'create' },
  'authorization.k8s.io/v1 SelfSubjectRulesReview': { verbs: 'create' },
  'authorization.k8s.io/v1 SubjectAccessReview': { verbs: 'create' },
  'autoscaling/v2 HorizontalPodAutoscaler': {
    shortNames: 'hpa',
    categories: 'all',
    subresources: { status: 'HorizontalPodAutoscaler get patch update' },
  },
  'autoscaling/v1 HorizontalPodAutoscaler': {
    shortNames: 'hpa',
    categories: 'all',
    subresources: { status: 'HorizontalPodAutoscaler get patch update' },
  },
  'batch/v1 CronJob': { shortNames: 'cj', categories: 'all', subresources: { status: 'CronJob get patch update' } },
  'batch/v1 Job': { categories: 'all', subresources: { status: 'Job get patch update' } },
  'certificates.k8s.io/v1 CertificateSigningRequest': {
    shortNames: 'csr',
    subresources: {
      approval: 'CertificateSigningRequest get patch update',
      status: 'CertificateSigningRequest get patch update',
    },
  },
  'networking.k8s.io/v1 IngressClass': {},
  'networking.k8s.io/v1 Ingress': { shortNames: 'ing', subresources: { status: 'Ingress get patch update' } },
  'networking.k8s.io/v1 IPAddress': { shortNames: 'ip' },
  'networking.k8s.io/v1 NetworkPolicy': { shortNames: 'netpol' },
  'networking.k8s.io/v1 ServiceCIDR': { subresources: { status: 'ServiceCIDR get patch update' } },
  'policy/v1 PodDisruptionBudget': {
    shortNames: 'pdb',
    subresources: { status: 'PodDisruptionBudget get patch update' },
  },
  'rbac.authorization.k8s.io/v1 ClusterRoleBinding': {},
  'rbac.authorization.k8s.io/v1 ClusterRole': {},
  'rbac.authorization.k8s.io/v1 RoleBinding': {},
  'rbac.authorization.k8s.io/v1 Role': {},
  'storage.k8s.io/v1 CSIDriver': {},
  'storage.k8s.io/v1 CSINode': {},
  'storage.k8s.io/v1 CSIStorageCapacity': {},
  'storage.k8s.io/v1 StorageClass': { shortNames: 'sc' },
  'storage.k8s.io/v1 VolumeAttachment': { subresources: { status: 'VolumeAttachment get patch update' } },
  'storage.k8s.io/v1 VolumeAttributesClass': { shortNames: 'vac' },
  'admissionregistration.k8s.io/v1 MutatingWebhookConfiguration': { categories: 'api-extensions' },
  'admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy': {
    categories: 'api-extensions',
    subresources: { status: 'ValidatingAdmissionPolicy get patch update' },
  },
  'admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding': { categories: 'api-extensions' },
  'admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration': { categories: 'api-extensions' },
  'apiextensions.k8s.io/v1 CustomResourceDefinition': {
    shortNames: 'crd crds',
    categories: 'api-extensions',
    subresources: { status: 'CustomResourceDefinition get patch update' },
  },
  'scheduling.k8s.io/v1 PriorityClass': { shortNames: 'pc' },
  'coordination.k8s.io/v1 Lease': {},
  'node.k8s.io/v1 RuntimeClass': {},
  'discovery.k8s.io/v1 EndpointSlice': {},
  'resource.k8s.io/v1 DeviceClass': {},
  'resource.k8s.io/v1 ResourceClaim': { subresources: { status: 'ResourceClaim get patch update' } },
  'resource.k8s.io/v1 ResourceClaimTemplate': {},
  'resource.k8s.io/v1 ResourceSlice': {},
  'flowcontrol.apiserver.k8s.io/v1 FlowSchema': { subresources: { status: 'FlowSchema get patch update' } },
  'flowcontrol.apiserver.k8s.io/v1 PriorityLevelConfiguration': {
    subresources: { status: 'PriorityLevelConfiguration get patch update' },
  },
};

/** The fields of each type, in the notation that builtInSchema.ts reads. */
export const BUILT_IN_TYPES: Readonly<Record<string, string>> = {
  'admissionregistration.AuditAnnotation': 'key:string! valueExpression:string!',
  'admissionregistration.ExpressionWarning': 'fieldRef:string! warning:string!',
  'admissionregistration.MatchCondition': 'expression:string! name:string!',
  'admissionregistration.MatchResources':
    '# excludeResourceRules:[admissionregistration.NamedRuleWithOperations] matchPolicy:string="Equivalent" namespaceSelector:meta.LabelSelector objectSelector:meta.LabelSelector resourceRules:[admissionregistration.NamedRuleWithOperations]',
  'admissionregistration.MutatingWebhook':
    'admissionReviewVersions:[string]! clientConfig:admissionregistration.WebhookClientConfig! failurePolicy:string="Fail" matchConditions:[admissionregistration.MatchCondition]@name+name matchPolicy:string="Equivalent" name:string! namespaceSelector:meta.LabelSelector objectSelector:meta.LabelSelector reinvocationPolicy:string="Never" rules:[admissionregistration.RuleWithOperations] sideEffects:string! timeoutSeconds:integer=10',
  'admissionregistration.MutatingWebhookConfiguration':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! webhooks:[admissionregistration.MutatingWebhook]@name+name',
  'admissionregistration.NamedRuleWithOperations':
    '# apiGroups:[string] apiVersions:[string] operations:[string] resourceNames:[string] resources:[string] scope:string="*"',
  'admissionregistration.ParamKind': '# apiVersion:string? kind:string?',
  'admissionregistration.ParamRef':
    '# name:string? namespace:string? parameterNotFoundAction:string selector:meta.LabelSelector',
  'admissionregistration.RuleWithOperations':
    'apiGroups:[string] apiVersions:[string] operations:[string] resources:[string] scope:string="*"',
  'admissionregistration.ServiceReference': 'name:string! namespace:string! path:string port:integer=443',
  'admissionregistration.TypeChecking': 'expressionWarnings:[admissionregistration.ExpressionWarning]',
  'admissionregistration.ValidatingAdmissionPolicy':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:admissionregistration.ValidatingAdmissionPolicySpec! status:admissionregistration.ValidatingAdmissionPolicyStatus!',
  'admissionregistration.ValidatingAdmissionPolicyBinding':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:admissionregistration.ValidatingAdmissionPolicyBindingSpec!',
  'admissionregistration.ValidatingAdmissionPolicyBindingSpec':
    'matchResources:admissionregistration.MatchResources paramRef:admissionregistration.ParamRef policyName:string? validationActions:[string]@',
  'admissionregistration.ValidatingAdmissionPolicySpec':
    'auditAnnotations:[admissionregistration.AuditAnnotation] failurePolicy:string="Fail" matchConditions:[admissionregistration.MatchCondition]@name+name matchConstraints:admissionregistration.MatchResources paramKind:admissionregistration.ParamKind validations:[admissionregistration.Validation] variables:[admissionregistration.Variable]@name+name',
  'admissionregistration.ValidatingAdmissionPolicyStatus':
    'conditions:[meta.Condition]@type observedGeneration:integer? typeChecking:admissionregistration.TypeChecking',
  'admissionregistration.ValidatingWebhook':
    'admissionReviewVersions:[string]! clientConfig:admissionregistration.WebhookClientConfig! failurePolicy:string="Fail" matchConditions:[admissionregistration.MatchCondition]@name+name matchPolicy:string="Equivalent" name:string! namespaceSelector:meta.LabelSelector objectSelector:meta.LabelSelector rules:[admissionregistration.RuleWithOperations] sideEffects:string! timeoutSeconds:integer=10',
  'admissionregistration.ValidatingWebhookConfiguration':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! webhooks:[admissionregistration.ValidatingWebhook]@name+name',
  'admissionregistration.Validation': 'expression:string! message:string? messageExpression:string? reason:string',
  'admissionregistration.Variable': '# expression:string! name:string!',
  'admissionregistration.WebhookClientConfig':
    'caBundle:bytes? service:admissionregistration.ServiceReference url:string',
  'apiextensions.CustomResourceColumnDefinition':
    'description:string format:string jsonPath:string! name:string! priority:integer type:string!',
  'apiextensions.CustomResourceConversion': 'strategy:string! webhook:apiextensions.WebhookConversion',
  'apiextensions.CustomResourceDefinition':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:apiextensions.CustomResourceDefinitionSpec! status:apiextensions.CustomResourceDefinitionStatus!',
  'apiextensions.CustomResourceDefinitionCondition':
    'lastTransitionTime:time message:string reason:string status:string! type:string!',
  'apiextensions.CustomResourceDefinitionNames':
    'categories:[string] kind:string! listKind:string plural:string! shortNames:[string] singular:string',
  'apiextensions.CustomResourceDefinitionSpec':
    'conversion:apiextensions.CustomResourceConversion group:string! names:apiextensions.CustomResourceDefinitionNames! preserveUnknownFields:boolean scope:string! versions:[apiextensions.CustomResourceDefinitionVersion]',
  'apiextensions.CustomResourceDefinitionStatus':
    'acceptedNames:apiextensions.CustomResourceDefinitionNames! conditions:[apiextensions.CustomResourceDefinitionCondition]@type storedVersions:[string]',
  'apiextensions.CustomResourceDefinitionVersion':
    'additionalPrinterColumns:[apiextensions.CustomResourceColumnDefinition] deprecated:boolean deprecationWarning:string name:string! schema:apiextensions.CustomResourceValidation selectableFields:[apiextensions.SelectableField] served:boolean! storage:boolean! subresources:apiextensions.CustomResourceSubresources',
  'apiextensions.CustomResourceSubresourceScale':
    'labelSelectorPath:string specReplicasPath:string! statusReplicasPath:string!',
  'apiextensions.CustomResourceSubresourceStatus': '',
  'apiextensions.CustomResourceSubresources':
    'scale:apiextensions.CustomResourceSubresourceScale status:apiextensions.CustomResourceSubresourceStatus',
  'apiextensions.CustomResourceValidation': 'openAPIV3Schema:opaque',
  'apiextensions.SelectableField': 'jsonPath:string!',
  'apiextensions.ServiceReference': 'name:string! namespace:string! path:string port:integer',
  'apiextensions.WebhookClientConfig': 'caBundle:bytes service:apiextensions.ServiceReference url:string',
  'apiextensions.WebhookConversion': 'clientConfig:apiextensions.WebhookClientConfig conversionReviewVersions:[string]',
  'apiregistration.APIService':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:apiregistration.APIServiceSpec! status:apiregistration.APIServiceStatus!',
  'apiregistration.APIServiceCondition':
    'lastTransitionTime:time message:string reason:string status:string! type:string!',
  'apiregistration.APIServiceSpec':
    'caBundle:bytes group:string groupPriorityMinimum:integer! insecureSkipTLSVerify:boolean service:apiregistration.ServiceReference version:string versionPriority:integer!',
  'apiregistration.APIServiceStatus': 'conditions:[apiregistration.APIServiceCondition]@type+type',
  'apiregistration.ServiceReference': 'name:string namespace:string port:integer',
  'apps.ControllerRevision': 'apiVersion:string data:opaque! kind:string metadata:meta.ObjectMeta! revision:integer!',
  'apps.DaemonSet':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:apps.DaemonSetSpec! status:apps.DaemonSetStatus!',
  'apps.DaemonSetCondition': 'lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'apps.DaemonSetSpec':
    'minReadySeconds:integer? revisionHistoryLimit:integer=10 selector:meta.LabelSelector! template:core.PodTemplateSpec! updateStrategy:apps.DaemonSetUpdateStrategy!',
  'apps.DaemonSetStatus':
    'collisionCount:integer conditions:[apps.DaemonSetCondition]@type+type currentNumberScheduled:integer! desiredNumberScheduled:integer! numberAvailable:integer? numberMisscheduled:integer! numberReady:integer! numberUnavailable:integer? observedGeneration:integer? updatedNumberScheduled:integer?',
  'apps.DaemonSetUpdateStrategy': 'rollingUpdate:apps.RollingUpdateDaemonSet type:string?="RollingUpdate"',
  'apps.Deployment':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:apps.DeploymentSpec! status:apps.DeploymentStatus!',
  'apps.DeploymentCondition':
    'lastTransitionTime:time! lastUpdateTime:time! message:string? reason:string? status:string! type:string!',
  'apps.DeploymentSpec':
    'minReadySeconds:integer? paused:boolean? progressDeadlineSeconds:integer=600 replicas:integer=1 revisionHistoryLimit:integer=10 selector:meta.LabelSelector! strategy:apps.DeploymentStrategy! template:core.PodTemplateSpec!',
  'apps.DeploymentStatus':
    'availableReplicas:integer? collisionCount:integer conditions:[apps.DeploymentCondition]@type+type observedGeneration:integer? readyReplicas:integer? replicas:integer? terminatingReplicas:integer unavailableReplicas:integer? updatedReplicas:integer?',
  'apps.DeploymentStrategy': 'rollingUpdate:apps.RollingUpdateDeployment type:string?="RollingUpdate"',
  'apps.ReplicaSet':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:apps.ReplicaSetSpec! status:apps.ReplicaSetStatus!',
  'apps.ReplicaSetCondition': 'lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'apps.ReplicaSetSpec':
    'minReadySeconds:integer? replicas:integer=1 selector:meta.LabelSelector! template:core.PodTemplateSpec!',
  'apps.ReplicaSetStatus':
    'availableReplicas:integer? conditions:[apps.ReplicaSetCondition]@type+type fullyLabeledReplicas:integer? observedGeneration:integer? readyReplicas:integer? replicas:integer! terminatingReplicas:integer',
  'apps.RollingUpdateDaemonSet': 'maxSurge:intOrString! maxUnavailable:intOrString=1',
  'apps.RollingUpdateDeployment': 'maxSurge:intOrString="25%" maxUnavailable:intOrString="25%"',
  'apps.RollingUpdateStatefulSetStrategy': 'maxUnavailable:intOrString partition:integer=0',
  'apps.StatefulSet':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:apps.StatefulSetSpec! status:apps.StatefulSetStatus!',
  'apps.StatefulSetCondition': 'lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'apps.StatefulSetOrdinals': 'start:integer!',
  'apps.StatefulSetPersistentVolumeClaimRetentionPolicy': 'whenDeleted:string?="Retain" whenScaled:string?="Retain"',
  'apps.StatefulSetSpec':
    'minReadySeconds:integer? ordinals:apps.StatefulSetOrdinals persistentVolumeClaimRetentionPolicy:apps.StatefulSetPersistentVolumeClaimRetentionPolicy podManagementPolicy:string?="OrderedReady" replicas:integer=1 revisionHistoryLimit:integer=10 selector:meta.LabelSelector! serviceName:string! template:core.PodTemplateSpec! updateStrategy:apps.StatefulSetUpdateStrategy! volumeClaimTemplates:[core.PersistentVolumeClaim]',
  'apps.StatefulSetStatus':
    'availableReplicas:integer! collisionCount:integer conditions:[apps.StatefulSetCondition]@type+type currentReplicas:integer? currentRevision:string? observedGeneration:integer? readyReplicas:integer? replicas:integer! updateRevision:string? updatedReplicas:integer?',
  'apps.StatefulSetUpdateStrategy': 'rollingUpdate:apps.RollingUpdateStatefulSetStrategy type:string?="RollingUpdate"',
  'autoscaling.CrossVersionObjectReference': '# apiVersion:string? kind:string! name:string!',
  'autoscaling.HorizontalPodAutoscaler':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:autoscaling.HorizontalPodAutoscalerSpec! status:autoscaling.HorizontalPodAutoscalerStatus!',
  'autoscaling.HorizontalPodAutoscalerSpec':
    'maxReplicas:integer! minReplicas:integer=1 scaleTargetRef:autoscaling.CrossVersionObjectReference! targetCPUUtilizationPercentage:integer=80',
  'autoscaling.HorizontalPodAutoscalerStatus':
    'currentCPUUtilizationPercentage:integer currentReplicas:integer! desiredReplicas:integer! lastScaleTime:time observedGeneration:integer',
  'autoscaling.v2.ContainerResourceMetricSource': 'container:string! name:string! target:autoscaling.v2.MetricTarget!',
  'autoscaling.v2.ContainerResourceMetricStatus':
    'container:string! current:autoscaling.v2.MetricValueStatus! name:string!',
  'autoscaling.v2.CrossVersionObjectReference': 'apiVersion:string? kind:string! name:string!',
  'autoscaling.v2.ExternalMetricSource': 'metric:autoscaling.v2.MetricIdentifier! target:autoscaling.v2.MetricTarget!',
  'autoscaling.v2.ExternalMetricStatus':
    'current:autoscaling.v2.MetricValueStatus! metric:autoscaling.v2.MetricIdentifier!',
  'autoscaling.v2.HPAScalingPolicy': 'periodSeconds:integer! type:string! value:integer!',
  'autoscaling.v2.HPAScalingRules':
    'policies:[autoscaling.v2.HPAScalingPolicy] selectPolicy:string="Max" stabilizationWindowSeconds:integer tolerance:quantity',
  'autoscaling.v2.HorizontalPodAutoscaler':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:autoscaling.v2.HorizontalPodAutoscalerSpec! status:autoscaling.v2.HorizontalPodAutoscalerStatus!',
  'autoscaling.v2.HorizontalPodAutoscalerBehavior':
    'scaleDown:autoscaling.v2.HPAScalingRules scaleUp:autoscaling.v2.HPAScalingRules',
  'autoscaling.v2.HorizontalPodAutoscalerCondition':
    'lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'autoscaling.v2.HorizontalPodAutoscalerSpec':
    'behavior:autoscaling.v2.HorizontalPodAutoscalerBehavior maxReplicas:integer! metrics:[autoscaling.v2.MetricSpec] minReplicas:integer=1 scaleTargetRef:autoscaling.v2.CrossVersionObjectReference!',
  'autoscaling.v2.HorizontalPodAutoscalerStatus':
    'conditions:[autoscaling.v2.HorizontalPodAutoscalerCondition]@type+type currentMetrics:[autoscaling.v2.MetricStatus]! currentReplicas:integer? desiredReplicas:integer! lastScaleTime:time observedGeneration:integer',
  'autoscaling.v2.MetricIdentifier': 'name:string! selector:meta.LabelSelector',
  'autoscaling.v2.MetricSpec':
    'containerResource:autoscaling.v2.ContainerResourceMetricSource external:autoscaling.v2.ExternalMetricSource object:autoscaling.v2.ObjectMetricSource pods:autoscaling.v2.PodsMetricSource resource:autoscaling.v2.ResourceMetricSource type:string!',
  'autoscaling.v2.MetricStatus':
    'containerResource:autoscaling.v2.ContainerResourceMetricStatus external:autoscaling.v2.ExternalMetricStatus object:autoscaling.v2.ObjectMetricStatus pods:autoscaling.v2.PodsMetricStatus resource:autoscaling.v2.ResourceMetricStatus type:string!',
  'autoscaling.v2.MetricTarget': 'averageUtilization:integer averageValue:quantity type:string! value:quantity',
  'autoscaling.v2.MetricValueStatus': 'averageUtilization:integer averageValue:quantity value:quantity',
  'autoscaling.v2.ObjectMetricSource':
    'describedObject:autoscaling.v2.CrossVersionObjectReference! metric:autoscaling.v2.MetricIdentifier! target:autoscaling.v2.MetricTarget!',
  'autoscaling.v2.ObjectMetricStatus':
    'current:autoscaling.v2.MetricValueStatus! describedObject:autoscaling.v2.CrossVersionObjectReference! metric:autoscaling.v2.MetricIdentifier!',
  'autoscaling.v2.PodsMetricSource': 'metric:autoscaling.v2.MetricIdentifier! target:autoscaling.v2.MetricTarget!',
  'autoscaling.v2.PodsMetricStatus':
    'current:autoscaling.v2.MetricValueStatus! metric:autoscaling.v2.MetricIdentifier!',
  'autoscaling.v2.ResourceMetricSource': 'name:string! target:autoscaling.v2.MetricTarget!',
  'autoscaling.v2.ResourceMetricStatus': 'current:autoscaling.v2.MetricValueStatus! name:string!',
  'batch.CronJob':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:batch.CronJobSpec! status:batch.CronJobStatus!',
  'batch.CronJobSpec':
    'concurrencyPolicy:string?="Allow" failedJobsHistoryLimit:integer=1 jobTemplate:batch.JobTemplateSpec! schedule:string! startingDeadlineSeconds:integer successfulJobsHistoryLimit:integer=3 suspend:boolean=false timeZone:string',
  'batch.CronJobStatus': 'active:[core.ObjectReference] lastScheduleTime:time lastSuccessfulTime:time',
  'batch.Job': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:batch.JobSpec! status:batch.JobStatus!',
  'batch.JobCondition':
    'lastProbeTime:time! lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'batch.JobSpec':
    'activeDeadlineSeconds:integer backoffLimit:integer backoffLimitPerIndex:integer completionMode:string completions:integer managedBy:string manualSelector:boolean maxFailedIndexes:integer parallelism:integer podFailurePolicy:batch.PodFailurePolicy podReplacementPolicy:string selector:meta.LabelSelector successPolicy:batch.SuccessPolicy suspend:boolean template:core.PodTemplateSpec! ttlSecondsAfterFinished:integer',
  'batch.JobStatus':
    'active:integer? completedIndexes:string? completionTime:time conditions:[batch.JobCondition]+type failed:integer? failedIndexes:string ready:integer startTime:time succeeded:integer? terminating:integer uncountedTerminatedPods:batch.UncountedTerminatedPods',
  'batch.JobTemplateSpec': 'metadata:meta.ObjectMeta! spec:batch.JobSpec!',
  'batch.PodFailurePolicy': 'rules:[batch.PodFailurePolicyRule]!',
  'batch.PodFailurePolicyOnExitCodesRequirement': 'containerName:string operator:string! values:[integer]@!',
  'batch.PodFailurePolicyOnPodConditionsPattern': 'status:string?="True" type:string!',
  'batch.PodFailurePolicyRule':
    'action:string! onExitCodes:batch.PodFailurePolicyOnExitCodesRequirement onPodConditions:[batch.PodFailurePolicyOnPodConditionsPattern]',
  'batch.SuccessPolicy': 'rules:[batch.SuccessPolicyRule]!',
  'batch.SuccessPolicyRule': 'succeededCount:integer succeededIndexes:string',
  'batch.UncountedTerminatedPods': 'failed:[string]@ succeeded:[string]@',
  'certificates.CertificateSigningRequest':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:certificates.CertificateSigningRequestSpec! status:certificates.CertificateSigningRequestStatus!',
  'certificates.CertificateSigningRequestCondition':
    'lastTransitionTime:time! lastUpdateTime:time! message:string? reason:string? status:string! type:string!',
  'certificates.CertificateSigningRequestSpec':
    'expirationSeconds:integer extra:{[string]} groups:[string] request:bytes! signerName:string! uid:string? usages:[string] username:string?',
  'certificates.CertificateSigningRequestStatus':
    'certificate:bytes? conditions:[certificates.CertificateSigningRequestCondition]@type',
  'coordination.Lease': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:coordination.LeaseSpec!',
  'coordination.LeaseSpec':
    'acquireTime:microTime holderIdentity:string leaseDurationSeconds:integer leaseTransitions:integer preferredHolder:string renewTime:microTime strategy:string',
  'core.AWSElasticBlockStoreVolumeSource': 'fsType:string? partition:integer? readOnly:boolean? volumeID:string!',
  'core.Affinity': 'nodeAffinity:core.NodeAffinity podAffinity:core.PodAffinity podAntiAffinity:core.PodAntiAffinity',
  'core.AppArmorProfile': 'localhostProfile:string type:string!',
  'core.AttachedVolume': 'devicePath:string! name:string!',
  'core.AzureDiskVolumeSource':
    'cachingMode:string="ReadWrite" diskName:string! diskURI:string! fsType:string="ext4" kind:string="Shared" readOnly:boolean!',
  'core.AzureFilePersistentVolumeSource':
    'readOnly:boolean? secretName:string! secretNamespace:string! shareName:string!',
  'core.AzureFileVolumeSource': 'readOnly:boolean? secretName:string! shareName:string!',
  'core.CSIPersistentVolumeSource':
    'controllerExpandSecretRef:core.SecretReference controllerPublishSecretRef:core.SecretReference driver:string! fsType:string? nodeExpandSecretRef:core.SecretReference nodePublishSecretRef:core.SecretReference nodeStageSecretRef:core.SecretReference readOnly:boolean? volumeAttributes:{string} volumeHandle:string!',
  'core.CSIVolumeSource':
    'driver:string! fsType:string nodePublishSecretRef:core.LocalObjectReference readOnly:boolean volumeAttributes:{string}',
  'core.Capabilities': 'add:[string] drop:[string]',
  'core.CephFSPersistentVolumeSource':
    'monitors:[string]! path:string? readOnly:boolean? secretFile:string? secretRef:core.SecretReference user:string?',
  'core.CephFSVolumeSource':
    'monitors:[string]! path:string? readOnly:boolean? secretFile:string? secretRef:core.LocalObjectReference user:string?',
  'core.CinderPersistentVolumeSource':
    'fsType:string? readOnly:boolean? secretRef:core.SecretReference volumeID:string!',
  'core.CinderVolumeSource': 'fsType:string? readOnly:boolean? secretRef:core.LocalObjectReference volumeID:string!',
  'core.ClientIPConfig': 'timeoutSeconds:integer',
  'core.ClusterTrustBundleProjection':
    'labelSelector:meta.LabelSelector name:string optional:boolean path:string! signerName:string',
  'core.ConfigMap':
    'apiVersion:string binaryData:{bytes} data:{string} immutable:boolean kind:string metadata:meta.ObjectMeta!',
  'core.ConfigMapEnvSource': 'name:string? optional:boolean',
  'core.ConfigMapKeySelector': '# key:string! name:string? optional:boolean',
  'core.ConfigMapNodeConfigSource':
    'kubeletConfigKey:string! name:string! namespace:string! resourceVersion:string? uid:string?',
  'core.ConfigMapProjection': 'items:[core.KeyToPath] name:string? optional:boolean',
  'core.ConfigMapVolumeSource': 'defaultMode:integer=420 items:[core.KeyToPath] name:string? optional:boolean',
  'core.Container':
    'args:[string] command:[string] env:[core.EnvVar]@name+name envFrom:[core.EnvFromSource] image:string? imagePullPolicy:string? lifecycle:core.Lifecycle livenessProbe:core.Probe name:string! ports:[core.ContainerPort]@containerPort,protocol+containerPort readinessProbe:core.Probe resizePolicy:[core.ContainerResizePolicy] resources:core.ResourceRequirements! restartPolicy:string restartPolicyRules:[core.ContainerRestartRule] securityContext:core.SecurityContext startupProbe:core.Probe stdin:boolean? stdinOnce:boolean? terminationMessagePath:string?="/dev/termination-log" terminationMessagePolicy:string?="File" tty:boolean? volumeDevices:[core.VolumeDevice]@devicePath+devicePath volumeMounts:[core.VolumeMount]@mountPath+mountPath workingDir:string?',
  'core.ContainerExtendedResourceRequest': 'containerName:string! requestName:string! resourceName:string!',
  'core.ContainerImage': 'names:[string]! sizeBytes:integer?',
  'core.ContainerPort': 'containerPort:integer! hostIP:string? hostPort:integer? name:string? protocol:string?="TCP"',
  'core.ContainerResizePolicy': 'resourceName:string! restartPolicy:string!',
  'core.ContainerRestartRule': 'action:string? exitCodes:core.ContainerRestartRuleOnExitCodes',
  'core.ContainerRestartRuleOnExitCodes': 'operator:string? values:[integer]@',
  'core.ContainerState':
    'running:core.ContainerStateRunning terminated:core.ContainerStateTerminated waiting:core.ContainerStateWaiting',
  'core.ContainerStateRunning': 'startedAt:time!',
  'core.ContainerStateTerminated':
    'containerID:string? exitCode:integer! finishedAt:time! message:string? reason:string? signal:integer? startedAt:time!',
  'core.ContainerStateWaiting': 'message:string? reason:string?',
  'core.ContainerStatus':
    'allocatedResources:{quantity} allocatedResourcesStatus:[core.ResourceStatus]@name+name containerID:string? image:string! imageID:string! lastState:core.ContainerState! name:string! ready:boolean! resources:core.ResourceRequirements restartCount:integer! started:boolean state:core.ContainerState! stopSignal:string user:core.ContainerUser volumeMounts:[core.VolumeMountStatus]@mountPath+mountPath',
  'core.ContainerUser': 'linux:core.LinuxContainerUser',
  'core.DaemonEndpoint': 'Port:integer!',
  'core.DownwardAPIProjection': 'items:[core.DownwardAPIVolumeFile]',
  'core.DownwardAPIVolumeFile':
    'fieldRef:core.ObjectFieldSelector mode:integer path:string! resourceFieldRef:core.ResourceFieldSelector',
  'core.DownwardAPIVolumeSource': 'defaultMode:integer=420 items:[core.DownwardAPIVolumeFile]',
  'core.EmptyDirVolumeSource': 'medium:string? sizeLimit:quantity',
  'core.EndpointAddress': '# hostname:string? ip:string! nodeName:string targetRef:core.ObjectReference',
  'core.EndpointPort': '# appProtocol:string name:string? port:integer! protocol:string?="TCP"',
  'core.EndpointSubset':
    'addresses:[core.EndpointAddress] notReadyAddresses:[core.EndpointAddress] ports:[core.EndpointPort]',
  'core.Endpoints': 'apiVersion:string kind:string metadata:meta.ObjectMeta! subsets:[core.EndpointSubset]',
  'core.EnvFromSource': 'configMapRef:core.ConfigMapEnvSource prefix:string? secretRef:core.SecretEnvSource',
  'core.EnvVar': 'name:string! value:string? valueFrom:core.EnvVarSource',
  'core.EnvVarSource':
    'configMapKeyRef:core.ConfigMapKeySelector fieldRef:core.ObjectFieldSelector fileKeyRef:core.FileKeySelector resourceFieldRef:core.ResourceFieldSelector secretKeyRef:core.SecretKeySelector',
  'core.EphemeralContainer':
    'args:[string] command:[string] env:[core.EnvVar]@name+name envFrom:[core.EnvFromSource] image:string? imagePullPolicy:string? lifecycle:core.Lifecycle livenessProbe:core.Probe name:string! ports:[core.ContainerPort]@containerPort,protocol+containerPort readinessProbe:core.Probe resizePolicy:[core.ContainerResizePolicy] resources:core.ResourceRequirements! restartPolicy:string restartPolicyRules:[core.ContainerRestartRule] securityContext:core.SecurityContext startupProbe:core.Probe stdin:boolean? stdinOnce:boolean? targetContainerName:string? terminationMessagePath:string?="/dev/termination-log" terminationMessagePolicy:string?="File" tty:boolean? volumeDevices:[core.VolumeDevice]@devicePath+devicePath volumeMounts:[core.VolumeMount]@mountPath+mountPath workingDir:string?',
  'core.EphemeralVolumeSource': 'volumeClaimTemplate:core.PersistentVolumeClaimTemplate',
  'core.Event':
    'action:string? apiVersion:string count:integer? eventTime:microTime! firstTimestamp:time! involvedObject:core.ObjectReference! kind:string lastTimestamp:time! message:string? metadata:meta.ObjectMeta! reason:string? related:core.ObjectReference reportingComponent:string! reportingInstance:string! series:core.EventSeries source:core.EventSource! type:string?',
  'core.EventSeries': 'count:integer? lastObservedTime:microTime!',
  'core.EventSource': 'component:string? host:string?',
  'core.ExecAction': 'command:[string]',
  'core.FCVolumeSource': 'fsType:string? lun:integer readOnly:boolean? targetWWNs:[string] wwids:[string]',
  'core.FileKeySelector': '# key:string! optional:boolean! path:string! volumeName:string!',
  'core.FlexPersistentVolumeSource':
    'driver:string! fsType:string? options:{string} readOnly:boolean? secretRef:core.SecretReference',
  'core.FlexVolumeSource':
    'driver:string! fsType:string? options:{string} readOnly:boolean? secretRef:core.LocalObjectReference',
  'core.FlockerVolumeSource': 'datasetName:string? datasetUUID:string?',
  'core.GCEPersistentDiskVolumeSource': 'fsType:string? partition:integer? pdName:string! readOnly:boolean?',
  'core.GRPCAction': 'port:integer! service:string!',
  'core.GitRepoVolumeSource': 'directory:string? repository:string! revision:string?',
  'core.GlusterfsPersistentVolumeSource': 'endpoints:string! endpointsNamespace:string path:string! readOnly:boolean?',
  'core.GlusterfsVolumeSource': 'endpoints:string! path:string! readOnly:boolean?',
  'core.HTTPGetAction':
    'host:string? httpHeaders:[core.HTTPHeader] path:string?="/" port:intOrString! scheme:string?="HTTP"',
  'core.HTTPHeader': 'name:string! value:string!',
  'core.HostAlias': 'hostnames:[string] ip:string!',
  'core.HostIP': 'ip:string!',
  'core.HostPathVolumeSource': 'path:string! type:string=""',
  'core.ISCSIPersistentVolumeSource':
    'chapAuthDiscovery:boolean? chapAuthSession:boolean? fsType:string? initiatorName:string iqn:string! iscsiInterface:string?="default" lun:integer! portals:[string] readOnly:boolean? secretRef:core.SecretReference targetPortal:string!',
  'core.ISCSIVolumeSource':
    'chapAuthDiscovery:boolean? chapAuthSession:boolean? fsType:string? initiatorName:string iqn:string! iscsiInterface:string?="default" lun:integer! portals:[string] readOnly:boolean? secretRef:core.LocalObjectReference targetPortal:string!',
  'core.ImageVolumeSource': 'pullPolicy:string? reference:string?',
  'core.KeyToPath': 'key:string! mode:integer path:string!',
  'core.Lifecycle': 'postStart:core.LifecycleHandler preStop:core.LifecycleHandler stopSignal:string',
  'core.LifecycleHandler':
    'exec:core.ExecAction httpGet:core.HTTPGetAction sleep:core.SleepAction tcpSocket:core.TCPSocketAction',
  'core.LimitRange': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.LimitRangeSpec!',
  'core.LimitRangeItem':
    'default:{quantity} defaultRequest:{quantity} max:{quantity} maxLimitRequestRatio:{quantity} min:{quantity} type:string!',
  'core.LimitRangeSpec': 'limits:[core.LimitRangeItem]!',
  'core.LinuxContainerUser': 'gid:integer! supplementalGroups:[integer] uid:integer!',
  'core.LoadBalancerIngress': 'hostname:string? ip:string? ipMode:string ports:[core.PortStatus]',
  'core.LoadBalancerStatus': 'ingress:[core.LoadBalancerIngress]',
  'core.LocalObjectReference': '# name:string?',
  'core.LocalVolumeSource': 'fsType:string path:string!',
  'core.ModifyVolumeStatus': 'status:string! targetVolumeAttributesClassName:string?',
  'core.NFSVolumeSource': 'path:string! readOnly:boolean? server:string!',
  'core.Namespace':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.NamespaceSpec! status:core.NamespaceStatus!',
  'core.NamespaceCondition': 'lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'core.NamespaceSpec': 'finalizers:[string]',
  'core.NamespaceStatus': 'conditions:[core.NamespaceCondition]@type+type phase:string?="Active"',
  'core.Node': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.NodeSpec! status:core.NodeStatus!',
  'core.NodeAddress': 'address:string! type:string!',
  'core.NodeAffinity':
    'preferredDuringSchedulingIgnoredDuringExecution:[core.PreferredSchedulingTerm] requiredDuringSchedulingIgnoredDuringExecution:core.NodeSelector',
  'core.NodeCondition':
    'lastHeartbeatTime:time! lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'core.NodeConfigSource': 'configMap:core.ConfigMapNodeConfigSource',
  'core.NodeConfigStatus':
    'active:core.NodeConfigSource assigned:core.NodeConfigSource error:string? lastKnownGood:core.NodeConfigSource',
  'core.NodeDaemonEndpoints': 'kubeletEndpoint:core.DaemonEndpoint!',
  'core.NodeFeatures': 'supplementalGroupsPolicy:boolean',
  'core.NodeRuntimeHandler': 'features:core.NodeRuntimeHandlerFeatures name:string!',
  'core.NodeRuntimeHandlerFeatures': 'recursiveReadOnlyMounts:boolean userNamespaces:boolean',
  'core.NodeSelector': '# nodeSelectorTerms:[core.NodeSelectorTerm]!',
  'core.NodeSelectorRequirement': 'key:string! operator:string! values:[string]',
  'core.NodeSelectorTerm':
    '# matchExpressions:[core.NodeSelectorRequirement] matchFields:[core.NodeSelectorRequirement]',
  'core.NodeSpec':
    'configSource:core.NodeConfigSource externalID:string? podCIDR:string? podCIDRs:[string]@+ providerID:string? taints:[core.Taint] unschedulable:boolean?',
  'core.NodeStatus':
    'addresses:[core.NodeAddress]@type+type allocatable:{quantity} capacity:{quantity} conditions:[core.NodeCondition]@type+type config:core.NodeConfigStatus daemonEndpoints:core.NodeDaemonEndpoints! features:core.NodeFeatures images:[core.ContainerImage] nodeInfo:core.NodeSystemInfo! phase:string? runtimeHandlers:[core.NodeRuntimeHandler] volumesAttached:[core.AttachedVolume] volumesInUse:[string]',
  'core.NodeSwapStatus': 'capacity:integer',
  'core.NodeSystemInfo':
    'architecture:string! bootID:string! containerRuntimeVersion:string! kernelVersion:string! kubeProxyVersion:string! kubeletVersion:string! machineID:string! operatingSystem:string! osImage:string! swap:core.NodeSwapStatus systemUUID:string!',
  'core.ObjectFieldSelector': '# apiVersion:string?="v1" fieldPath:string!',
  'core.ObjectReference':
    '# apiVersion:string? fieldPath:string? kind:string? name:string? namespace:string? resourceVersion:string? uid:string?',
  'core.PersistentVolume':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.PersistentVolumeSpec! status:core.PersistentVolumeStatus!',
  'core.PersistentVolumeClaim':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.PersistentVolumeClaimSpec! status:core.PersistentVolumeClaimStatus!',
  'core.PersistentVolumeClaimCondition':
    'lastProbeTime:time! lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'core.PersistentVolumeClaimSpec':
    'accessModes:[string] dataSource:core.TypedLocalObjectReference dataSourceRef:core.TypedObjectReference resources:core.VolumeResourceRequirements! selector:meta.LabelSelector storageClassName:string volumeAttributesClassName:string volumeMode:string="Filesystem" volumeName:string?',
  'core.PersistentVolumeClaimStatus':
    'accessModes:[string] allocatedResourceStatuses:{string} allocatedResources:{quantity} capacity:{quantity} conditions:[core.PersistentVolumeClaimCondition]@type+type currentVolumeAttributesClassName:string modifyVolumeStatus:core.ModifyVolumeStatus phase:string?="Pending"',
  'core.PersistentVolumeClaimTemplate': 'metadata:meta.ObjectMeta! spec:core.PersistentVolumeClaimSpec!',
  'core.PersistentVolumeClaimVolumeSource': 'claimName:string! readOnly:boolean?',
  'core.PersistentVolumeSpec':
    'accessModes:[string] awsElasticBlockStore:core.AWSElasticBlockStoreVolumeSource azureDisk:core.AzureDiskVolumeSource azureFile:core.AzureFilePersistentVolumeSource capacity:{quantity} cephfs:core.CephFSPersistentVolumeSource cinder:core.CinderPersistentVolumeSource claimRef:core.ObjectReference csi:core.CSIPersistentVolumeSource fc:core.FCVolumeSource flexVolume:core.FlexPersistentVolumeSource flocker:core.FlockerVolumeSource gcePersistentDisk:core.GCEPersistentDiskVolumeSource glusterfs:core.GlusterfsPersistentVolumeSource hostPath:core.HostPathVolumeSource iscsi:core.ISCSIPersistentVolumeSource local:core.LocalVolumeSource mountOptions:[string] nfs:core.NFSVolumeSource nodeAffinity:core.VolumeNodeAffinity persistentVolumeReclaimPolicy:string? photonPersistentDisk:core.PhotonPersistentDiskVolumeSource portworxVolume:core.PortworxVolumeSource quobyte:core.QuobyteVolumeSource rbd:core.RBDPersistentVolumeSource scaleIO:core.ScaleIOPersistentVolumeSource storageClassName:string? storageos:core.StorageOSPersistentVolumeSource volumeAttributesClassName:string volumeMode:string vsphereVolume:core.VsphereVirtualDiskVolumeSource',
  'core.PersistentVolumeStatus': 'lastPhaseTransitionTime:time message:string? phase:string?="Pending" reason:string?',
  'core.PhotonPersistentDiskVolumeSource': 'fsType:string? pdID:string!',
  'core.Pod': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.PodSpec! status:core.PodStatus!',
  'core.PodAffinity':
    'preferredDuringSchedulingIgnoredDuringExecution:[core.WeightedPodAffinityTerm] requiredDuringSchedulingIgnoredDuringExecution:[core.PodAffinityTerm]',
  'core.PodAffinityTerm':
    'labelSelector:meta.LabelSelector matchLabelKeys:[string] mismatchLabelKeys:[string] namespaceSelector:meta.LabelSelector namespaces:[string] topologyKey:string!',
  'core.PodAntiAffinity':
    'preferredDuringSchedulingIgnoredDuringExecution:[core.WeightedPodAffinityTerm] requiredDuringSchedulingIgnoredDuringExecution:[core.PodAffinityTerm]',
  'core.PodCertificateProjection':
    'certificateChainPath:string? credentialBundlePath:string? keyPath:string? keyType:string? maxExpirationSeconds:integer signerName:string?',
  'core.PodCondition':
    'lastProbeTime:time! lastTransitionTime:time! message:string? observedGeneration:integer? reason:string? status:string! type:string!',
  'core.PodDNSConfig': 'nameservers:[string] options:[core.PodDNSConfigOption] searches:[string]',
  'core.PodDNSConfigOption': 'name:string? value:string',
  'core.PodExtendedResourceClaimStatus':
    'requestMappings:[core.ContainerExtendedResourceRequest]! resourceClaimName:string!',
  'core.PodIP': 'ip:string!',
  'core.PodOS': 'name:string!',
  'core.PodReadinessGate': 'conditionType:string!',
  'core.PodResourceClaim': 'name:string! resourceClaimName:string resourceClaimTemplateName:string',
  'core.PodResourceClaimStatus': 'name:string! resourceClaimName:string',
  'core.PodSchedulingGate': 'name:string!',
  'core.PodSecurityContext':
    'appArmorProfile:core.AppArmorProfile fsGroup:integer fsGroupChangePolicy:string runAsGroup:integer runAsNonRoot:boolean runAsUser:integer seLinuxChangePolicy:string seLinuxOptions:core.SELinuxOptions seccompProfile:core.SeccompProfile supplementalGroups:[integer] supplementalGroupsPolicy:string sysctls:[core.Sysctl] windowsOptions:core.WindowsSecurityContextOptions',
  'core.PodSpec':
    'activeDeadlineSeconds:integer affinity:core.Affinity automountServiceAccountToken:boolean containers:[core.Container]@name+name! dnsConfig:core.PodDNSConfig dnsPolicy:string?="ClusterFirst" enableServiceLinks:boolean ephemeralContainers:[core.EphemeralContainer]@name+name hostAliases:[core.HostAlias]@ip+ip hostIPC:boolean? hostNetwork:boolean? hostPID:boolean? hostUsers:boolean hostname:string? hostnameOverride:string imagePullSecrets:[core.LocalObjectReference]@name+name initContainers:[core.Container]@name+name nodeName:string? nodeSelector:#{string} os:core.PodOS overhead:{quantity} preemptionPolicy:string priority:integer priorityClassName:string? readinessGates:[core.PodReadinessGate] resourceClaims:[core.PodResourceClaim]@name+name resources:core.ResourceRequirements restartPolicy:string?="Always" runtimeClassName:string schedulerName:string?="default-scheduler" schedulingGates:[core.PodSchedulingGate]@name+name securityContext:core.PodSecurityContext serviceAccount:string? serviceAccountName:string? setHostnameAsFQDN:boolean shareProcessNamespace:boolean subdomain:string? terminationGracePeriodSeconds:integer=30 tolerations:[core.Toleration] topologySpreadConstraints:[core.TopologySpreadConstraint]@topologyKey,whenUnsatisfiable+topologyKey volumes:[core.Volume]@name+name',
  'core.PodStatus':
    'conditions:[core.PodCondition]@type+type containerStatuses:[core.ContainerStatus] ephemeralContainerStatuses:[core.ContainerStatus] extendedResourceClaimStatus:core.PodExtendedResourceClaimStatus hostIP:string? hostIPs:[core.HostIP]+ip initContainerStatuses:[core.ContainerStatus] message:string? nominatedNodeName:string? observedGeneration:integer? phase:string? podIP:string? podIPs:[core.PodIP]@ip+ip qosClass:string? reason:string? resize:string? resourceClaimStatuses:[core.PodResourceClaimStatus]@name+name startTime:time',
  'core.PodTemplate': 'apiVersion:string kind:string metadata:meta.ObjectMeta! template:core.PodTemplateSpec!',
  'core.PodTemplateSpec': 'metadata:meta.ObjectMeta! spec:core.PodSpec!',
  'core.PortStatus': 'error:string port:integer! protocol:string!',
  'core.PortworxVolumeSource': 'fsType:string? readOnly:boolean? volumeID:string!',
  'core.PreferredSchedulingTerm': 'preference:core.NodeSelectorTerm! weight:integer!',
  'core.Probe':
    'exec:core.ExecAction failureThreshold:integer?=3 grpc:core.GRPCAction httpGet:core.HTTPGetAction initialDelaySeconds:integer? periodSeconds:integer?=10 successThreshold:integer?=1 tcpSocket:core.TCPSocketAction terminationGracePeriodSeconds:integer timeoutSeconds:integer?=1',
  'core.ProjectedVolumeSource': 'defaultMode:integer=420 sources:[core.VolumeProjection]!',
  'core.QuobyteVolumeSource':
    'group:string? readOnly:boolean? registry:string! tenant:string? user:string? volume:string!',
  'core.RBDPersistentVolumeSource':
    'fsType:string? image:string! keyring:string?="/etc/ceph/keyring" monitors:[string]! pool:string?="rbd" readOnly:boolean? secretRef:core.SecretReference user:string?="admin"',
  'core.RBDVolumeSource':
    'fsType:string? image:string! keyring:string?="/etc/ceph/keyring" monitors:[string]! pool:string?="rbd" readOnly:boolean? secretRef:core.LocalObjectReference user:string?="admin"',
  'core.ReplicationController':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.ReplicationControllerSpec! status:core.ReplicationControllerStatus!',
  'core.ReplicationControllerCondition':
    'lastTransitionTime:time! message:string? reason:string? status:string! type:string!',
  'core.ReplicationControllerSpec':
    'minReadySeconds:integer? replicas:integer=1 selector:#{string} template:core.PodTemplateSpec',
  'core.ReplicationControllerStatus':
    'availableReplicas:integer? conditions:[core.ReplicationControllerCondition]@type+type fullyLabeledReplicas:integer? observedGeneration:integer? readyReplicas:integer? replicas:integer!',
  'core.ResourceClaim': 'name:string! request:string?',
  'core.ResourceFieldSelector': '# containerName:string? divisor:quantity! resource:string!',
  'core.ResourceHealth': 'health:string? resourceID:string!',
  'core.ResourceQuota':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.ResourceQuotaSpec! status:core.ResourceQuotaStatus!',
  'core.ResourceQuotaSpec': 'hard:{quantity} scopeSelector:core.ScopeSelector scopes:[string]',
  'core.ResourceQuotaStatus': 'hard:{quantity} used:{quantity}',
  'core.ResourceRequirements': 'claims:[core.ResourceClaim]@name limits:{quantity} requests:{quantity}',
  'core.ResourceStatus': 'name:string! resources:[core.ResourceHealth]@resourceID',
  'core.SELinuxOptions': 'level:string? role:string? type:string? user:string?',
  'core.ScaleIOPersistentVolumeSource':
    'fsType:string?="xfs" gateway:string! protectionDomain:string? readOnly:boolean? secretRef:core.SecretReference! sslEnabled:boolean? storageMode:string?="ThinProvisioned" storagePool:string? system:string! volumeName:string?',
  'core.ScaleIOVolumeSource':
    'fsType:string?="xfs" gateway:string! protectionDomain:string? readOnly:boolean? secretRef:core.LocalObjectReference! sslEnabled:boolean? storageMode:string?="ThinProvisioned" storagePool:string? system:string! volumeName:string?',
  'core.ScopeSelector': '# matchExpressions:[core.ScopedResourceSelectorRequirement]',
  'core.ScopedResourceSelectorRequirement': 'operator:string! scopeName:string! values:[string]',
  'core.SeccompProfile': 'localhostProfile:string type:string!',
  'core.Secret':
    'apiVersion:string data:{bytes} immutable:boolean kind:string metadata:meta.ObjectMeta! stringData:{string} type:string?="Opaque"',
  'core.SecretEnvSource': 'name:string? optional:boolean',
  'core.SecretKeySelector': '# key:string! name:string? optional:boolean',
  'core.SecretProjection': 'items:[core.KeyToPath] name:string? optional:boolean',
  'core.SecretReference': '# name:string? namespace:string?',
  'core.SecretVolumeSource': 'defaultMode:integer=420 items:[core.KeyToPath] optional:boolean secretName:string?',
  'core.SecurityContext':
    'allowPrivilegeEscalation:boolean appArmorProfile:core.AppArmorProfile capabilities:core.Capabilities privileged:boolean procMount:string readOnlyRootFilesystem:boolean runAsGroup:integer runAsNonRoot:boolean runAsUser:integer seLinuxOptions:core.SELinuxOptions seccompProfile:core.SeccompProfile windowsOptions:core.WindowsSecurityContextOptions',
  'core.Service':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:core.ServiceSpec! status:core.ServiceStatus!',
  'core.ServiceAccount':
    'apiVersion:string automountServiceAccountToken:boolean imagePullSecrets:[core.LocalObjectReference] kind:string metadata:meta.ObjectMeta! secrets:[core.ObjectReference]@name+name',
  'core.ServiceAccountTokenProjection': 'audience:string? expirationSeconds:integer=3600 path:string!',
  'core.ServicePort':
    'appProtocol:string name:string? nodePort:integer? port:integer! protocol:string?="TCP" targetPort:intOrString!',
  'core.ServiceSpec':
    'allocateLoadBalancerNodePorts:boolean clusterIP:string? clusterIPs:[string] externalIPs:[string] externalName:string? externalTrafficPolicy:string? healthCheckNodePort:integer? internalTrafficPolicy:string ipFamilies:[string] ipFamilyPolicy:string loadBalancerClass:string loadBalancerIP:string? loadBalancerSourceRanges:[string] ports:[core.ServicePort]@port,protocol+port publishNotReadyAddresses:boolean? selector:#{string} sessionAffinity:string?="None" sessionAffinityConfig:core.SessionAffinityConfig trafficDistribution:string type:string?="ClusterIP"',
  'core.ServiceStatus': 'conditions:[meta.Condition]@type+type loadBalancer:core.LoadBalancerStatus!',
  'core.SessionAffinityConfig': 'clientIP:core.ClientIPConfig',
  'core.SleepAction': 'seconds:integer!',
  'core.StorageOSPersistentVolumeSource':
    'fsType:string? readOnly:boolean? secretRef:core.ObjectReference volumeName:string? volumeNamespace:string?',
  'core.StorageOSVolumeSource':
    'fsType:string? readOnly:boolean? secretRef:core.LocalObjectReference volumeName:string? volumeNamespace:string?',
  'core.Sysctl': 'name:string! value:string!',
  'core.TCPSocketAction': 'host:string? port:intOrString!',
  'core.Taint': 'effect:string! key:string! timeAdded:time value:string?',
  'core.Toleration': 'effect:string? key:string? operator:string? tolerationSeconds:integer value:string?',
  'core.TopologySelectorLabelRequirement': 'key:string! values:[string]!',
  'core.TopologySelectorTerm': '# matchLabelExpressions:[core.TopologySelectorLabelRequirement]',
  'core.TopologySpreadConstraint':
    'labelSelector:meta.LabelSelector matchLabelKeys:[string] maxSkew:integer! minDomains:integer nodeAffinityPolicy:string nodeTaintsPolicy:string topologyKey:string! whenUnsatisfiable:string!',
  'core.TypedLocalObjectReference': '# apiGroup:string! kind:string! name:string!',
  'core.TypedObjectReference': 'apiGroup:string! kind:string! name:string! namespace:string',
  'core.Volume':
    'awsElasticBlockStore:core.AWSElasticBlockStoreVolumeSource azureDisk:core.AzureDiskVolumeSource azureFile:core.AzureFileVolumeSource cephfs:core.CephFSVolumeSource cinder:core.CinderVolumeSource configMap:core.ConfigMapVolumeSource csi:core.CSIVolumeSource downwardAPI:core.DownwardAPIVolumeSource emptyDir:core.EmptyDirVolumeSource ephemeral:core.EphemeralVolumeSource fc:core.FCVolumeSource flexVolume:core.FlexVolumeSource flocker:core.FlockerVolumeSource gcePersistentDisk:core.GCEPersistentDiskVolumeSource gitRepo:core.GitRepoVolumeSource glusterfs:core.GlusterfsVolumeSource hostPath:core.HostPathVolumeSource image:core.ImageVolumeSource iscsi:core.ISCSIVolumeSource name:string! nfs:core.NFSVolumeSource persistentVolumeClaim:core.PersistentVolumeClaimVolumeSource photonPersistentDisk:core.PhotonPersistentDiskVolumeSource portworxVolume:core.PortworxVolumeSource projected:core.ProjectedVolumeSource quobyte:core.QuobyteVolumeSource rbd:core.RBDVolumeSource scaleIO:core.ScaleIOVolumeSource secret:core.SecretVolumeSource storageos:core.StorageOSVolumeSource vsphereVolume:core.VsphereVirtualDiskVolumeSource',
  'core.VolumeDevice': 'devicePath:string! name:string!',
  'core.VolumeMount':
    'mountPath:string! mountPropagation:string name:string! readOnly:boolean? recursiveReadOnly:string subPath:string? subPathExpr:string?',
  'core.VolumeMountStatus': 'mountPath:string! name:string! readOnly:boolean? recursiveReadOnly:string',
  'core.VolumeNodeAffinity': 'required:core.NodeSelector',
  'core.VolumeProjection':
    'clusterTrustBundle:core.ClusterTrustBundleProjection configMap:core.ConfigMapProjection downwardAPI:core.DownwardAPIProjection podCertificate:core.PodCertificateProjection secret:core.SecretProjection serviceAccountToken:core.ServiceAccountTokenProjection',
  'core.VolumeResourceRequirements': 'limits:{quantity} requests:{quantity}',
  'core.VsphereVirtualDiskVolumeSource':
    'fsType:string? storagePolicyID:string? storagePolicyName:string? volumePath:string!',
  'core.WeightedPodAffinityTerm': 'podAffinityTerm:core.PodAffinityTerm! weight:integer!',
  'core.WindowsSecurityContextOptions':
    'gmsaCredentialSpec:string gmsaCredentialSpecName:string hostProcess:boolean runAsUserName:string',
  'discovery.Endpoint':
    'addresses:[string]@! conditions:discovery.EndpointConditions! deprecatedTopology:{string} hints:discovery.EndpointHints hostname:string nodeName:string targetRef:core.ObjectReference zone:string',
  'discovery.EndpointConditions': 'ready:boolean serving:boolean terminating:boolean',
  'discovery.EndpointHints': 'forNodes:[discovery.ForNode] forZones:[discovery.ForZone]',
  'discovery.EndpointPort': '# appProtocol:string name:string="" port:integer protocol:string="TCP"',
  'discovery.EndpointSlice':
    'addressType:string! apiVersion:string endpoints:[discovery.Endpoint]! kind:string metadata:meta.ObjectMeta! ports:[discovery.EndpointPort]!',
  'discovery.ForNode': 'name:string!',
  'discovery.ForZone': 'name:string!',
  'events.Event':
    'action:string? apiVersion:string deprecatedCount:integer? deprecatedFirstTimestamp:time! deprecatedLastTimestamp:time! deprecatedSource:core.EventSource! eventTime:microTime! kind:string metadata:meta.ObjectMeta! note:string? reason:string? regarding:core.ObjectReference! related:core.ObjectReference reportingController:string? reportingInstance:string? series:events.EventSeries type:string?',
  'events.EventSeries': 'count:integer! lastObservedTime:microTime!',
  'flowcontrol.ExemptPriorityLevelConfiguration': 'lendablePercent:integer=0 nominalConcurrencyShares:integer=0',
  'flowcontrol.FlowDistinguisherMethod': 'type:string!',
  'flowcontrol.FlowSchema':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:flowcontrol.FlowSchemaSpec! status:flowcontrol.FlowSchemaStatus!',
  'flowcontrol.FlowSchemaCondition':
    'lastTransitionTime:time! message:string? reason:string? status:string? type:string?',
  'flowcontrol.FlowSchemaSpec':
    'distinguisherMethod:flowcontrol.FlowDistinguisherMethod matchingPrecedence:integer?=1000 priorityLevelConfiguration:flowcontrol.PriorityLevelConfigurationReference! rules:[flowcontrol.PolicyRulesWithSubjects]',
  'flowcontrol.FlowSchemaStatus': 'conditions:[flowcontrol.FlowSchemaCondition]@type+type',
  'flowcontrol.GroupSubject': 'name:string!',
  'flowcontrol.LimitResponse': 'queuing:flowcontrol.QueuingConfiguration type:string!',
  'flowcontrol.LimitedPriorityLevelConfiguration':
    'borrowingLimitPercent:integer lendablePercent:integer=0 limitResponse:flowcontrol.LimitResponse! nominalConcurrencyShares:integer=30',
  'flowcontrol.NonResourcePolicyRule': 'nonResourceURLs:[string]@! verbs:[string]@!',
  'flowcontrol.PolicyRulesWithSubjects':
    'nonResourceRules:[flowcontrol.NonResourcePolicyRule] resourceRules:[flowcontrol.ResourcePolicyRule] subjects:[flowcontrol.Subject]!',
  'flowcontrol.PriorityLevelConfiguration':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:flowcontrol.PriorityLevelConfigurationSpec! status:flowcontrol.PriorityLevelConfigurationStatus!',
  'flowcontrol.PriorityLevelConfigurationCondition':
    'lastTransitionTime:time! message:string? reason:string? status:string? type:string?',
  'flowcontrol.PriorityLevelConfigurationReference': 'name:string!',
  'flowcontrol.PriorityLevelConfigurationSpec':
    'exempt:flowcontrol.ExemptPriorityLevelConfiguration limited:flowcontrol.LimitedPriorityLevelConfiguration type:string!',
  'flowcontrol.PriorityLevelConfigurationStatus':
    'conditions:[flowcontrol.PriorityLevelConfigurationCondition]@type+type',
  'flowcontrol.QueuingConfiguration': 'handSize:integer?=8 queueLengthLimit:integer?=50 queues:integer?=64',
  'flowcontrol.ResourcePolicyRule':
    'apiGroups:[string]@! clusterScope:boolean? namespaces:[string]@! resources:[string]@! verbs:[string]@!',
  'flowcontrol.ServiceAccountSubject': 'name:string! namespace:string!',
  'flowcontrol.Subject':
    'group:flowcontrol.GroupSubject kind:string! serviceAccount:flowcontrol.ServiceAccountSubject user:flowcontrol.UserSubject',
  'flowcontrol.UserSubject': 'name:string!',
  'meta.Condition':
    'lastTransitionTime:time! message:string! observedGeneration:integer? reason:string! status:string! type:string!',
  'meta.LabelSelector': '# matchExpressions:[meta.LabelSelectorRequirement] matchLabels:{string}',
  'meta.LabelSelectorRequirement': 'key:string! operator:string! values:[string]',
  'meta.ManagedFieldsEntry':
    'apiVersion:string fieldsType:string fieldsV1:opaque manager:string operation:string subresource:string time:time',
  'meta.ObjectMeta':
    'annotations:{string} creationTimestamp:time deletionGracePeriodSeconds:integer deletionTimestamp:time finalizers:[string]@+ generateName:string? generation:integer? labels:{string} managedFields:[meta.ManagedFieldsEntry] name:string? namespace:string? ownerReferences:[meta.OwnerReference]@uid+uid resourceVersion:string? selfLink:string? uid:string?',
  'meta.OwnerReference':
    '# apiVersion:string! blockOwnerDeletion:boolean controller:boolean kind:string! name:string! uid:string!',
  'networking.HTTPIngressPath': 'backend:networking.IngressBackend! path:string? pathType:string!',
  'networking.HTTPIngressRuleValue': 'paths:[networking.HTTPIngressPath]!',
  'networking.IPAddress': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:networking.IPAddressSpec!',
  'networking.IPAddressSpec': 'parentRef:networking.ParentReference',
  'networking.IPBlock': 'cidr:string! except:[string]',
  'networking.Ingress':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:networking.IngressSpec! status:networking.IngressStatus!',
  'networking.IngressBackend': 'resource:core.TypedLocalObjectReference service:networking.IngressServiceBackend',
  'networking.IngressClass':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:networking.IngressClassSpec!',
  'networking.IngressClassParametersReference':
    'apiGroup:string kind:string! name:string! namespace:string scope:string="Cluster"',
  'networking.IngressClassSpec': 'controller:string? parameters:networking.IngressClassParametersReference',
  'networking.IngressLoadBalancerIngress': 'hostname:string? ip:string? ports:[networking.IngressPortStatus]',
  'networking.IngressLoadBalancerStatus': 'ingress:[networking.IngressLoadBalancerIngress]',
  'networking.IngressPortStatus': 'error:string port:integer! protocol:string!',
  'networking.IngressRule': 'host:string? http:networking.HTTPIngressRuleValue',
  'networking.IngressServiceBackend': 'name:string! port:networking.ServiceBackendPort!',
  'networking.IngressSpec':
    'defaultBackend:networking.IngressBackend ingressClassName:string rules:[networking.IngressRule] tls:[networking.IngressTLS]',
  'networking.IngressStatus': 'loadBalancer:networking.IngressLoadBalancerStatus!',
  'networking.IngressTLS': 'hosts:[string] secretName:string?',
  'networking.NetworkPolicy':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:networking.NetworkPolicySpec!',
  'networking.NetworkPolicyEgressRule': 'ports:[networking.NetworkPolicyPort] to:[networking.NetworkPolicyPeer]',
  'networking.NetworkPolicyIngressRule': 'from:[networking.NetworkPolicyPeer] ports:[networking.NetworkPolicyPort]',
  'networking.NetworkPolicyPeer':
    'ipBlock:networking.IPBlock namespaceSelector:meta.LabelSelector podSelector:meta.LabelSelector',
  'networking.NetworkPolicyPort': 'endPort:integer port:intOrString protocol:string="TCP"',
  'networking.NetworkPolicySpec':
    'egress:[networking.NetworkPolicyEgressRule] ingress:[networking.NetworkPolicyIngressRule] podSelector:meta.LabelSelector! policyTypes:[string]',
  'networking.ParentReference': 'group:string? name:string? namespace:string? resource:string?',
  'networking.ServiceBackendPort': '# name:string? number:integer?',
  'networking.ServiceCIDR':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:networking.ServiceCIDRSpec! status:networking.ServiceCIDRStatus!',
  'networking.ServiceCIDRSpec': 'cidrs:[string]',
  'networking.ServiceCIDRStatus': 'conditions:[meta.Condition]@type+type',
  'node.Overhead': 'podFixed:{quantity}',
  'node.RuntimeClass':
    'apiVersion:string handler:string! kind:string metadata:meta.ObjectMeta! overhead:node.Overhead scheduling:node.Scheduling',
  'node.Scheduling': 'nodeSelector:#{string} tolerations:[core.Toleration]',
  'policy.PodDisruptionBudget':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:policy.PodDisruptionBudgetSpec! status:policy.PodDisruptionBudgetStatus!',
  'policy.PodDisruptionBudgetSpec':
    'maxUnavailable:intOrString minAvailable:intOrString selector:meta.LabelSelector unhealthyPodEvictionPolicy:string',
  'policy.PodDisruptionBudgetStatus':
    'conditions:[meta.Condition]@type+type currentHealthy:integer! desiredHealthy:integer! disruptedPods:{time} disruptionsAllowed:integer! expectedPods:integer! observedGeneration:integer?',
  'rbac.AggregationRule': 'clusterRoleSelectors:[meta.LabelSelector]',
  'rbac.ClusterRole':
    'aggregationRule:rbac.AggregationRule apiVersion:string kind:string metadata:meta.ObjectMeta! rules:[rbac.PolicyRule]!',
  'rbac.ClusterRoleBinding':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! roleRef:rbac.RoleRef! subjects:[rbac.Subject]',
  'rbac.PolicyRule':
    'apiGroups:[string] nonResourceURLs:[string] resourceNames:[string] resources:[string] verbs:[string]!',
  'rbac.Role': 'apiVersion:string kind:string metadata:meta.ObjectMeta! rules:[rbac.PolicyRule]!',
  'rbac.RoleBinding':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! roleRef:rbac.RoleRef! subjects:[rbac.Subject]',
  'rbac.RoleRef': '# apiGroup:string?="rbac.authorization.k8s.io" kind:string! name:string!',
  'rbac.Subject': '# apiGroup:string? kind:string! name:string! namespace:string?',
  'resource.AllocatedDeviceStatus':
    'conditions:[meta.Condition]@type! data:opaque device:string! driver:string! networkData:resource.NetworkDeviceData pool:string! shareID:string',
  'resource.AllocationResult':
    'allocationTimestamp:time devices:resource.DeviceAllocationResult! nodeSelector:core.NodeSelector',
  'resource.CELDeviceSelector': 'expression:string!',
  'resource.CapacityRequestPolicy':
    'default:quantity! validRange:resource.CapacityRequestPolicyRange validValues:[quantity]',
  'resource.CapacityRequestPolicyRange': 'max:quantity min:quantity step:quantity',
  'resource.CapacityRequirements': 'requests:{quantity}',
  'resource.Counter': 'value:quantity!',
  'resource.CounterSet': 'counters:{resource.Counter} name:string!',
  'resource.Device':
    'allNodes:boolean allowMultipleAllocations:boolean attributes:{resource.DeviceAttribute} bindingConditions:[string] bindingFailureConditions:[string] bindsToNode:boolean capacity:{resource.DeviceCapacity} consumesCounters:[resource.DeviceCounterConsumption] name:string! nodeName:string nodeSelector:core.NodeSelector taints:[resource.DeviceTaint]',
  'resource.DeviceAllocationConfiguration':
    'opaque:resource.OpaqueDeviceConfiguration requests:[string] source:string!',
  'resource.DeviceAllocationResult':
    'config:[resource.DeviceAllocationConfiguration] results:[resource.DeviceRequestAllocationResult]',
  'resource.DeviceAttribute': 'bool:boolean int:integer string:string version:string',
  'resource.DeviceCapacity': 'requestPolicy:resource.CapacityRequestPolicy value:quantity!',
  'resource.DeviceClaim':
    'config:[resource.DeviceClaimConfiguration] constraints:[resource.DeviceConstraint] requests:[resource.DeviceRequest]!',
  'resource.DeviceClaimConfiguration': 'opaque:resource.OpaqueDeviceConfiguration requests:[string]',
  'resource.DeviceClass': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:resource.DeviceClassSpec!',
  'resource.DeviceClassConfiguration': 'opaque:resource.OpaqueDeviceConfiguration',
  'resource.DeviceClassSpec':
    'config:[resource.DeviceClassConfiguration] extendedResourceName:string selectors:[resource.DeviceSelector]',
  'resource.DeviceConstraint': 'distinctAttribute:string matchAttribute:string requests:[string]',
  'resource.DeviceCounterConsumption': 'counterSet:string! counters:{resource.Counter}',
  'resource.DeviceRequest':
    'exactly:resource.ExactDeviceRequest firstAvailable:[resource.DeviceSubRequest] name:string!',
  'resource.DeviceRequestAllocationResult':
    'adminAccess:boolean bindingConditions:[string] bindingFailureConditions:[string] consumedCapacity:{quantity} device:string! driver:string! pool:string! request:string! shareID:string tolerations:[resource.DeviceToleration]',
  'resource.DeviceSelector': 'cel:resource.CELDeviceSelector',
  'resource.DeviceSubRequest':
    'allocationMode:string?="ExactCount" capacity:resource.CapacityRequirements count:integer? deviceClassName:string! name:string! selectors:[resource.DeviceSelector] tolerations:[resource.DeviceToleration]',
  'resource.DeviceTaint': 'effect:string! key:string! timeAdded:time value:string?',
  'resource.DeviceToleration':
    'effect:string? key:string? operator:string?="Equal" tolerationSeconds:integer value:string?',
  'resource.ExactDeviceRequest':
    'adminAccess:boolean allocationMode:string?="ExactCount" capacity:resource.CapacityRequirements count:integer? deviceClassName:string! selectors:[resource.DeviceSelector] tolerations:[resource.DeviceToleration]',
  'resource.NetworkDeviceData': 'hardwareAddress:string? interfaceName:string? ips:[string]',
  'resource.OpaqueDeviceConfiguration': 'driver:string! parameters:opaque!',
  'resource.ResourceClaim':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:resource.ResourceClaimSpec! status:resource.ResourceClaimStatus!',
  'resource.ResourceClaimConsumerReference': 'apiGroup:string? name:string! resource:string! uid:string!',
  'resource.ResourceClaimSpec': 'devices:resource.DeviceClaim!',
  'resource.ResourceClaimStatus':
    'allocation:resource.AllocationResult devices:[resource.AllocatedDeviceStatus]@driver,device,pool,shareID reservedFor:[resource.ResourceClaimConsumerReference]@uid+uid',
  'resource.ResourceClaimTemplate':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:resource.ResourceClaimTemplateSpec!',
  'resource.ResourceClaimTemplateSpec': 'metadata:meta.ObjectMeta! spec:resource.ResourceClaimSpec!',
  'resource.ResourcePool': 'generation:integer! name:string! resourceSliceCount:integer!',
  'resource.ResourceSlice': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:resource.ResourceSliceSpec!',
  'resource.ResourceSliceSpec':
    'allNodes:boolean devices:[resource.Device]! driver:string! nodeName:string nodeSelector:core.NodeSelector perDeviceNodeSelection:boolean pool:resource.ResourcePool! sharedCounters:[resource.CounterSet]',
  'scheduling.PriorityClass':
    'apiVersion:string description:string? globalDefault:boolean? kind:string metadata:meta.ObjectMeta! preemptionPolicy:string="PreemptLowerPriority" value:integer!',
  'storage.CSIDriver': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:storage.CSIDriverSpec!',
  'storage.CSIDriverSpec':
    'attachRequired:boolean=true fsGroupPolicy:string="ReadWriteOnceWithFSType" nodeAllocatableUpdatePeriodSeconds:integer podInfoOnMount:boolean=false requiresRepublish:boolean=false seLinuxMount:boolean=false storageCapacity:boolean=false tokenRequests:[storage.TokenRequest] volumeLifecycleModes:[string]@',
  'storage.CSINode': 'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:storage.CSINodeSpec!',
  'storage.CSINodeDriver': 'allocatable:storage.VolumeNodeResources name:string! nodeID:string! topologyKeys:[string]!',
  'storage.CSINodeSpec': 'drivers:[storage.CSINodeDriver]@name+name!',
  'storage.CSIStorageCapacity':
    'apiVersion:string capacity:quantity kind:string maximumVolumeSize:quantity metadata:meta.ObjectMeta! nodeTopology:meta.LabelSelector storageClassName:string!',
  'storage.StorageClass':
    'allowVolumeExpansion:boolean allowedTopologies:[core.TopologySelectorTerm] apiVersion:string kind:string metadata:meta.ObjectMeta! mountOptions:[string] parameters:{string} provisioner:string! reclaimPolicy:string="Delete" volumeBindingMode:string="Immediate"',
  'storage.TokenRequest': 'audience:string! expirationSeconds:integer',
  'storage.VolumeAttachment':
    'apiVersion:string kind:string metadata:meta.ObjectMeta! spec:storage.VolumeAttachmentSpec! status:storage.VolumeAttachmentStatus!',
  'storage.VolumeAttachmentSource': 'inlineVolumeSpec:core.PersistentVolumeSpec persistentVolumeName:string',
  'storage.VolumeAttachmentSpec': 'attacher:string! nodeName:string! source:storage.VolumeAttachmentSource!',
  'storage.VolumeAttachmentStatus':
    'attachError:storage.VolumeError attached:boolean! attachmentMetadata:{string} detachError:storage.VolumeError',
  'storage.VolumeAttributesClass':
    'apiVersion:string driverName:string! kind:string metadata:meta.ObjectMeta! parameters:{string}',
  'storage.VolumeError': 'errorCode:integer message:string? time:time!',
  'storage.VolumeNodeResources': 'count:integer',
};
