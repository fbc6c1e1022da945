import { connect } from 'rxkube';
import { SCALE_DEFINITIONS } from '../../conformance/scale.js';
import { subresourceRules } from '../../conformance/subresources.js';
import { useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane({ crds: SCALE_DEFINITIONS });

subresourceRules((options) => ({
  cluster: connect({ kubeConfig: plane.kubeConfig, ...options }),
  direct: plane.cluster,
}));
