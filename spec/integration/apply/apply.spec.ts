import { httpTransport } from '../../../src/http/httpTransport.js';
import { defaultRules } from '../../apply/rules/defaults.js';
import { validatedEarlierWriteRules } from '../../apply/rules/earlierWrites.js';
import { applyRules } from '../../apply/rules/index.js';
import { obstacleRules } from '../../apply/rules/obstacles.js';
import { useScene } from '../../apply/support/scene.js';
import { crds } from '../../apply/support/webApp.js';
import { usePlane } from '../support/plane.js';

const planes = { home: usePlane({ crds }), away: usePlane({ crds }) };

const scene = useScene((server) => httpTransport({ kubeConfig: planes[server].kubeConfig }));
applyRules(scene);
obstacleRules(scene);
defaultRules(scene);
validatedEarlierWriteRules(scene);
