export { isManifestOf, parseManifests, type ParsedManifest } from './parseManifests.js';
